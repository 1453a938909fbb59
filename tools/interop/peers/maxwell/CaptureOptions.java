import com.zendesk.maxwell.Maxwell;
import com.zendesk.maxwell.MaxwellConfig;
import com.zendesk.maxwell.producer.AbstractProducer;
import com.zendesk.maxwell.producer.partitioners.MaxwellKafkaPartitioner;
import com.zendesk.maxwell.row.RowMap;
import com.zendesk.maxwell.schema.ddl.DDLMap;

/** Runs Maxwell with the options given, and prints what its Kafka producer would send to a topic of 7 partitions. */
public class CaptureOptions {
    public static void main(String[] options) throws Exception {
        var records = System.out;
        System.setOut(System.err); // Maxwell's log.
        var config = new MaxwellConfig(options);
        var keys = config.kafkaKeyFormat.equals("hash") ? RowMap.KeyFormat.HASH : RowMap.KeyFormat.ARRAY;
        var partitioner = new MaxwellKafkaPartitioner(
            config.kafkaPartitionHash, config.producerPartitionKey, config.producerPartitionColumns, config.producerPartitionFallback);
        config.producerFactory = context -> new AbstractProducer(context) {
            @Override
            public void push(RowMap row) throws Exception {
                if (row.shouldOutput(outputConfig)) {
                    String key = row instanceof DDLMap ? '"' + row.pkToJson(keys) + '"' : row.pkToJson(keys);
                    int partition = partitioner.kafkaPartition(row, 7);
                    // A line break can stand only between the tokens of a MariaDB document.
                    String value = row.toJSON(outputConfig).replace('\n', ' ');
                    records.println("{\"partition\":" + partition + ",\"key\":" + key + ",\"value\":" + value + "}");
                }
            }
        };
        new Maxwell(config).run();
        System.exit(1); // It returns only when it has failed.
    }
}
