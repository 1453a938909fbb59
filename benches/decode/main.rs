//! Decoding speed from memory, with CRCs verified: `cargo bench --bench decode [FILTER]`.
//!
//! It runs on files of `testdata/`, and on the workloads that `tools/bench/capture.py` has captured.

mod work;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::{env, fs};

use binlogue::{Body, Reader, Result};
use bytes::Bytes;
use criterion::{Criterion, SamplingMode, Throughput};

const TESTDATA: &[&str] = &["mysql84-shop", "mysql84-types", "mysql84-json", "mysql84-wide", "mariadb-types"];
const WORKLOADS: &[&str] = &["oltp", "bulk", "json", "compressed"];

type Job = fn(Reader) -> Result<u64>;
const JOBS: &[(&str, Job)] = &[("events", parse_bodies), ("visit", work::visit_rows), ("iterate", iterate_rows)];

/// Decodes no row. Returns the number of events.
fn parse_bodies(reader: Reader) -> Result<u64> {
    reader.map(|event| black_box(event?.body()).map(|_| 1)).sum()
}

/// The work of `visit_rows` in plain loops, which walk each row twice.
fn iterate_rows(reader: Reader) -> Result<u64> {
    let mut changes = 0;
    for event in reader {
        let event = event?;
        let Body::Rows(rows) = black_box(event.body()?) else { continue };
        for change in rows {
            let change = change?;
            for row in [change.before(), change.after()].into_iter().flatten() {
                for cell in row {
                    work::consume(cell.value()?)?;
                }
            }
            changes += 1;
        }
    }
    Ok(changes)
}

/// Where `tools/bench/capture.py` puts a workload, or `None` if there is no cache folder.
fn workload_path(name: &str) -> Option<PathBuf> {
    let cache = match env::var_os("BINLOGUE_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) => PathBuf::from(folder),
        None => env::home_dir()?.join(".cache/binlogue"),
    };
    Some(cache.join(format!("workloads/{name}.binlog")))
}

fn bench_file(criterion: &mut Criterion, name: &str, path: &Path) {
    let binlog = Bytes::from(fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display())));
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::BytesDecimal(binlog.len() as u64));
    if WORKLOADS.contains(&name) {
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
    }
    for &(job_name, job) in JOBS {
        group.bench_function(job_name, |bencher| bencher.iter(|| job(Reader::from_bytes(binlog.clone())).unwrap()));
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let testdata = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata");
    for name in TESTDATA {
        bench_file(&mut criterion, name, &testdata.join(name).join("mysql-bin.000001"));
    }
    for name in WORKLOADS {
        match workload_path(name).filter(|path| path.exists()) {
            Some(path) => bench_file(&mut criterion, name, &path),
            None => eprintln!("{name}: skipped; run `python -m tools.bench.capture {name}`"),
        }
    }
    criterion.final_summary();
}
