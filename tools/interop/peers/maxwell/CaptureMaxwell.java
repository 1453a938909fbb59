import com.zendesk.maxwell.Maxwell;
import com.zendesk.maxwell.MaxwellConfig;
import com.zendesk.maxwell.producer.AbstractProducer;
import com.zendesk.maxwell.producer.MaxwellOutputConfig;
import com.zendesk.maxwell.producer.partitioners.MaxwellKafkaPartitioner;
import com.zendesk.maxwell.row.RowMap;
import com.zendesk.maxwell.schema.ddl.DDLMap;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** Runs Maxwell on the port given, and writes what its Kafka producer would send to the current folder. */
public class CaptureMaxwell {
    static final int PARTITIONS = 7;
    static final String ALL_OPTIONS = "--output_ddl=true --output_binlog_position=true --output_gtid_position=true"
        + " --output_server_id=true --output_thread_id=true --output_row_query=true --output_xoffset=true"
        + " --output_primary_keys=true --output_primary_key_columns=true";

    static class Run {
        final PrintStream file;
        final MaxwellOutputConfig output;
        final RowMap.KeyFormat keys;

        Run(PrintStream file, MaxwellOutputConfig output, RowMap.KeyFormat keys) {
            this.file = file;
            this.output = output;
            this.keys = keys;
        }

        void print(RowMap row) throws Exception {
            if (row.shouldOutput(output)) {
                String key = row.pkToJson(keys);
                file.println("{\"key\":" + (row instanceof DDLMap ? '"' + key + '"' : key) + ",\"value\":" + row.toJSON(output) + "}");
            }
        }
    }

    static MaxwellConfig config(String port, String options) {
        // Maxwell's own tables are kept out of the binlog.
        String common = "--host=127.0.0.1 --user=cdc --password=cdc --gtid_mode=true --bootstrapper=none"
            + " --jdbc_options=sessionVariables=sql_log_bin=0&useSSL=false --port=" + port;
        return new MaxwellConfig((common + " " + options).trim().split(" "));
    }

    static String partitions(RowMap row) {
        List<String> fields = new ArrayList<>();
        for (String hash : List.of("default", "murmur3")) {
            List<String> numbers = new ArrayList<>();
            for (String by : List.of("database", "table", "primary_key", "column")) {
                var partitioner = new MaxwellKafkaPartitioner(hash, by, "customer,qty", "table");
                numbers.add("\"" + by + "\":" + partitioner.kafkaPartition(row, PARTITIONS));
            }
            fields.add("\"" + hash + "\":{" + String.join(",", numbers) + "}");
        }
        return "{" + String.join(",", fields) + "}";
    }

    public static void main(String[] arguments) throws Exception {
        String port = arguments[0];
        var plain = new Run(new PrintStream("maxwell.jsonl"), config(port, "").outputConfig, RowMap.KeyFormat.HASH);
        var all = new Run(new PrintStream("maxwell-all.jsonl"), config(port, ALL_OPTIONS).outputConfig, RowMap.KeyFormat.ARRAY);
        var terse = new Run(new PrintStream("maxwell-terse.jsonl"),
            config(port, "--output_nulls=false --output_commit_info=false").outputConfig, RowMap.KeyFormat.HASH);
        var partitions = new PrintStream("maxwell-partitions.jsonl");

        MaxwellConfig config = config(port, ALL_OPTIONS);
        config.producerFactory = context -> new AbstractProducer(context) {
            @Override
            public void push(RowMap row) throws Exception {
                if (row.shouldOutput(plain.output)) {
                    partitions.println(partitions(row));
                }
                if ("shop".equals(row.getDatabase())) {
                    terse.print(row);
                }
                all.print(row);
                plain.print(row);
            }
        };
        new Maxwell(config).run();
        System.exit(1); // It returns only when it has failed.
    }
}
