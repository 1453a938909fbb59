//! The options that choose changes.

use binlogue::{Error, ErrorKind, Flavor, Gtid, GtidSet, Operation, Position, Result, Selection};

use crate::options::time::Zone;
use crate::options::time_zone::ZoneOption;
use crate::output::report::Report;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionArguments {
    /// Start at offset N of the first file, at FILE:N, or after a list of MariaDB GTIDs
    #[arg(long, short = 'j', value_name = "POSITION")]
    start_position: Option<String>,
    /// Stop at offset N of the last file, at FILE:N, or after a list of MariaDB GTIDs
    #[arg(long, value_name = "POSITION")]
    stop_position: Option<String>,
    /// Start at this commit time: '2026-12-20 14:30:00', with an offset or Z, a date, or an epoch
    #[arg(long, value_name = "TIME")]
    start_datetime: Option<String>,
    /// Stop before this commit time
    #[arg(long, value_name = "TIME")]
    stop_datetime: Option<String>,
    #[command(flatten)]
    pub time_zone: ZoneOption,
    /// Only these transactions; a MariaDB GTID stands for its domain up to that number
    #[arg(long, value_name = "GTID_SET")]
    include_gtids: Option<String>,
    /// Not these transactions, likewise
    #[arg(long, value_name = "GTID_SET")]
    exclude_gtids: Option<String>,
    /// Only this database; repeat for more
    #[arg(long, short = 'd', value_name = "NAME")]
    database: Vec<String>,
    /// Only tables that match, such as 'shop.order*'; repeat for more
    #[arg(long, short = 'T', value_name = "DB.GLOB")]
    table: Vec<String>,
    /// Only rows that have this value before or after a change; if repeated, all must hold
    #[arg(long = "where", value_name = "COLUMN=VALUE")]
    conditions: Vec<String>,
    /// Only rows for which this SQL is true before or after a change: "id IN (41, 42) AND new.price < old.price"
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    filter: Vec<String>,
    /// Only changes of this kind; repeat for more
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    op: Vec<Op>,
    /// Only the changes of this connection; repeat for more
    #[arg(long, value_name = "N", value_delimiter = ',')]
    thread_id: Vec<u32>,
    /// Only transactions that began on this server; repeat for more
    #[arg(long, value_name = "N", value_delimiter = ',')]
    server_id: Vec<u32>,
    /// Only statements in which this is found, and their rows: '(?i)^delete'; repeat for more
    #[arg(long, value_name = "REGEX")]
    grep: Vec<String>,
    /// Only tables that match, as in Canal's filter.regex: 'shop\..*,crm\.users'
    #[arg(long, value_name = "REGEXES")]
    canal_filter: Option<String>,
    /// Not tables that match, as in Canal's filter.black.regex
    #[arg(long, value_name = "REGEXES")]
    canal_black_filter: Option<String>,
    /// Rules as in Maxwell's filter: 'exclude: *.*, include: shop.orders'
    #[arg(long, value_name = "RULES")]
    maxwell_filter: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Op {
    Insert,
    Update,
    Delete,
    Statement,
}

impl SelectionArguments {
    pub fn zone(&self) -> Result<Zone> {
        self.time_zone.for_arguments()
    }

    /// Whether tables or rows are chosen, rather than only whole transactions.
    pub fn selects_content(&self) -> bool {
        [&self.database, &self.table, &self.conditions, &self.filter, &self.grep].iter().any(|list| !list.is_empty())
            || !self.op.is_empty()
            || !self.thread_id.is_empty()
            || [&self.canal_filter, &self.canal_black_filter, &self.maxwell_filter].iter().any(|text| text.is_some())
    }

    /// The last `--database`, and the other options as `mysqlbinlog` means them: the last `--server-id` counts, unless
    /// it is 0.
    pub fn split_database(&self) -> (Option<String>, Self) {
        let mut rest = self.clone();
        let database = std::mem::take(&mut rest.database).pop();
        rest.server_id = Vec::from_iter(rest.server_id.pop().filter(|&id| id != 0));
        let bare_tables = rest.table.iter_mut().filter(|pattern| database.is_some() && !pattern.contains('.'));
        bare_tables.for_each(|pattern| pattern.insert_str(0, "*."));
        (database, rest)
    }

    pub fn stops_at_gtids(&self) -> bool {
        is_gtids(&self.stop_position)
    }

    /// For a script, where to take a MariaDB GTID for one transaction would do harm.
    pub fn warn_of_whole_domains(&self, report: &Report) {
        let alone = self.include_gtids.as_ref().xor(self.exclude_gtids.as_ref());
        let gtids = alone.filter(|_| !is_gtids(&self.start_position)).and_then(|text| text.parse::<GtidSet>().ok());
        let mut ends = gtids.iter().flat_map(GtidSet::intervals).map(|run| *run.end());
        if let Some(gtid) = ends.find(|gtid| gtid.flavor() == Flavor::MariaDb && gtid.number() > 1) {
            report.warn(format_args!(
                "{gtid} stands for every transaction of its domain up to that number; for one alone, give the positions \
                 that `binlogue txns` shows"
            ));
        }
    }

    /// `files` are the names of the input's logs, in order.
    pub fn selection(&self, files: &[&str], report: &Report) -> Result<Selection> {
        let selection = self.with_origins(self.tables_and_values()?)?;
        let selection = self.with_times(self.with_places(selection, files)?, report)?;
        selection.warnings().iter().for_each(|warning| report.warn(warning));
        Ok(selection)
    }

    fn tables_and_values(&self) -> Result<Selection> {
        let mut selection = self.database.iter().fold(Selection::new(), Selection::database);
        for pattern in &self.table {
            // As in mariadb-binlog, a table may stand alone beside its --database.
            let database = if self.database.is_empty() || pattern.contains('.') { "" } else { "*." };
            selection = selection.table(&format!("{database}{pattern}")).map_err(in_option("table"))?;
        }
        for condition in &self.conditions {
            let parts = condition.split_once('=').filter(|(column, _)| !column.trim().is_empty());
            let Some((column, value)) = parts.filter(|(column, _)| !column.ends_with(['<', '>', '!'])) else {
                return Err(invalid(format!("--where: {condition:?} is not of the form COLUMN=VALUE; use --filter")));
            };
            let value = if column.ends_with(' ') { value.trim_start() } else { value };
            selection = selection.where_equals(column.trim(), unquoted(value));
        }
        for expression in &self.filter {
            selection = selection.filter(expression).map_err(in_option("filter"))?;
        }
        if let Some(allow) = &self.canal_filter {
            selection = selection.canal_filter(allow).map_err(in_option("canal-filter"))?;
        }
        if let Some(block) = &self.canal_black_filter {
            selection = selection.canal_black_filter(block).map_err(in_option("canal-black-filter"))?;
        }
        if let Some(rules) = &self.maxwell_filter {
            selection = selection.maxwell_filter(rules).map_err(in_option("maxwell-filter"))?;
        }
        Ok(selection)
    }

    fn with_origins(&self, selection: Selection) -> Result<Selection> {
        let selection = self.op.iter().fold(selection, |selection, op| match op {
            Op::Insert => selection.operation(Operation::Insert),
            Op::Update => selection.operation(Operation::Update),
            Op::Delete => selection.operation(Operation::Delete),
            Op::Statement => selection.statements(),
        });
        let selection = self.thread_id.iter().copied().fold(selection, Selection::thread_id);
        let selection = self.server_id.iter().copied().fold(selection, Selection::server_id);
        self.grep.iter().try_fold(selection, |selection, pattern| selection.grep(pattern)).map_err(in_option("grep"))
    }

    fn with_places(&self, mut selection: Selection, files: &[&str]) -> Result<Selection> {
        let mut include: Option<GtidSet> = read("include-gtids", &self.include_gtids, str::parse)?;
        let mut exclude: Option<GtidSet> = read("exclude-gtids", &self.exclude_gtids, str::parse)?;
        match read("start-position", &self.start_position, |text| Bound::parse(text, files, files.first()))? {
            Some(Bound::At(position)) => selection = selection.start_position(position),
            Some(Bound::After(done)) => exclude = Some(done.union(&exclude.unwrap_or_default())),
            None => {}
        }
        match read("stop-position", &self.stop_position, |text| Bound::parse(text, files, files.last()))? {
            // It would never be reached, so a script would go past it.
            Some(Bound::At(position)) if is_of_other_family(position.file(), files) => {
                let message = format!("--stop-position: the file of position {position} is not in the input");
                return Err(Error::new(ErrorKind::BadPosition, message));
            }
            Some(Bound::At(position)) => selection = selection.stop_position(position),
            Some(Bound::After(done)) => include = Some(done.intersection(include.as_ref().unwrap_or(&done))),
            None => {}
        }
        let selection = include.into_iter().fold(selection, Selection::include_gtids);
        Ok(exclude.into_iter().fold(selection, Selection::exclude_gtids))
    }

    fn with_times(&self, mut selection: Selection, report: &Report) -> Result<Selection> {
        // A broken TZ should not stop a command that has no use for it.
        if self.start_datetime.is_none() && self.stop_datetime.is_none() && !self.time_zone.is_given() {
            return Ok(selection);
        }
        let zone = self.zone()?;
        if self.time_zone.is_given() {
            let zone = zone.clone();
            selection = selection.filter_time_zone(move |seconds| zone.offset_seconds(seconds));
        }
        let start = read("start-datetime", &self.start_datetime, |text| zone.parse(text))?;
        let stop = read("stop-datetime", &self.stop_datetime, |text| zone.parse(text))?;
        if let Some((start, stop)) = start.zip(stop).filter(|(start, stop)| start >= stop) {
            let (start, stop) = (zone.format(start), zone.format(stop));
            report.warn(format_args!("nothing is selected, since the start, {start}, is not before the stop, {stop}"));
        }
        let selection = start.into_iter().fold(selection, Selection::start_time);
        Ok(stop.into_iter().fold(selection, Selection::stop_time))
    }
}

enum Bound {
    At(Position),
    After(GtidSet),
}

impl Bound {
    fn parse(text: &str, files: &[&str], default_file: Option<&&str>) -> Result<Self> {
        let at = |path: &str, offset| Self::At(Position::new(name_among(files, path), offset));
        let mariadb_gtid = |text: &str| text.parse().ok().filter(|gtid: &Gtid| gtid.flavor() == Flavor::MariaDb);
        if let Ok(offset) = text.parse() {
            Ok(at(default_file.unwrap_or(&""), offset))
        } else if let Some(gtids) = text.split(',').map(mariadb_gtid).collect() {
            Ok(Self::After(gtids))
        } else if text.parse::<GtidSet>().is_ok_and(|set| !set.is_empty()) {
            Err(invalid(format!("{text:?} is a MySQL GTID; use --include-gtids or --exclude-gtids")))
        } else if let Ok(position) = text.parse::<Position>() {
            Ok(at(position.file(), position.offset()))
        } else {
            Err(invalid(format!("{text:?} is not an offset, FILE:OFFSET or a list of MariaDB GTIDs")))
        }
    }
}

fn is_gtids(position: &Option<String>) -> bool {
    position.as_ref().is_some_and(|text| matches!(Bound::parse(text, &[], None), Ok(Bound::After(_))))
}

/// The input's name for the log at `path`, with or without the suffix of its compression.
pub fn name_among<'a>(files: &[&'a str], path: &'a str) -> &'a str {
    let plain = |name: &'a str| [".gz", ".zst"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    files.iter().copied().find(|file| plain(file) == plain(name)).unwrap_or(name)
}

/// Whether `files` all have a server's names, and `name` cannot be that of an earlier or a later one.
fn is_of_other_family(name: &str, files: &[&str]) -> bool {
    fn stem(name: &str) -> Option<&str> {
        let (stem, digits) = name.rsplit_once('.')?;
        (digits.len() >= 6 && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(stem)
    }
    // A date, as in `backup.20261225`, starts with no zero. Such a file may be several logs joined by `cat`.
    files
        .iter()
        .all(|file| stem(file).is_some_and(|own| Some(own) != stem(name) && file[own.len()..].starts_with(".0")))
}

/// Takes off the single quotes that SQL and the text format put around a value.
fn unquoted(value: &str) -> &str {
    value.strip_prefix('\'').and_then(|value| value.strip_suffix('\'')).unwrap_or(value)
}

fn read<T>(option: &str, text: &Option<String>, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
    text.as_deref().map(parse).transpose().map_err(in_option(option))
}

fn in_option(option: &str) -> impl Fn(Error) -> Error {
    move |error| invalid(format!("--{option}: {error}"))
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}
