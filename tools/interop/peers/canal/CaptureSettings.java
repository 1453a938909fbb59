import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.otter.canal.connector.core.config.MQProperties;
import com.alibaba.otter.canal.connector.core.producer.MQDestination;
import com.alibaba.otter.canal.connector.core.util.Callback;
import com.alibaba.otter.canal.connector.kafka.producer.CanalKafkaProducer;
import com.alibaba.otter.canal.filter.aviater.AviaterRegexFilter;
import com.alibaba.otter.canal.parse.inbound.ErosaConnection;
import com.alibaba.otter.canal.parse.inbound.mysql.MysqlEventParser;
import com.alibaba.otter.canal.parse.inbound.mysql.dbsync.TableMetaCache;
import com.alibaba.otter.canal.parse.inbound.mysql.tsdb.MemoryTableMeta;
import com.alibaba.otter.canal.parse.index.MemoryLogPositionManager;
import com.alibaba.otter.canal.parse.support.AuthenticationInfo;
import com.alibaba.otter.canal.protocol.CanalEntry.EntryType;
import com.alibaba.otter.canal.protocol.Message;
import com.alibaba.otter.canal.protocol.position.EntryPosition;
import com.alibaba.otter.canal.sink.entry.EntryEventSink;
import com.alibaba.otter.canal.store.model.Event;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Runs Canal's parser, sink and Kafka producer once for each run in a JSON file, and writes the records to NAME.jsonl.
 * The arguments are that file, the server's port, the binlog to start at, and the GTIDs before it.
 */
public class CaptureSettings extends EntryEventSink implements Callback {
    final CompletableFuture<Void> done = new CompletableFuture<>();
    final MockProducer<String, byte[]> kafka = new MockProducer<>(true, new StringSerializer(), new ByteArraySerializer());
    final MQDestination destination = new MQDestination();
    final CanalKafkaProducer producer;
    final boolean flat;
    long batch;

    CaptureSettings(JSONObject settings) throws Exception {
        flat = settings.getBooleanValue("flatMessage", true);
        raw = !flat;
        filterTransactionEntry = settings.getBooleanValue("filter.transaction.entry");
        // Otherwise the wall clock lets an empty transaction through now and then.
        emptyTransactionInterval = Long.MAX_VALUE;
        destination.setTopic("example");
        destination.setPartition(settings.getInteger("partition"));
        destination.setPartitionsNum(settings.getInteger("partitionsNum"));
        destination.setPartitionHash(settings.getString("partitionHash"));
        destination.setDynamicTopic(settings.getString("dynamicTopic"));
        producer = new CanalKafkaProducer() {
            {
                mqProperties = new MQProperties();
                mqProperties.setFlatMessage(flat);
                mqProperties.setFilterTransactionEntry(filterTransactionEntry);
                buildExecutor = (ThreadPoolExecutor) Executors.newFixedThreadPool(1);
                sendExecutor = (ThreadPoolExecutor) Executors.newFixedThreadPool(1);
            }
        };
        field(CanalKafkaProducer.class, "producer").set(producer, kafka);
    }

    static Field field(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    @Override
    protected boolean doSink(List<Event> events) {
        if (events.get(0).getEntryType() != EntryType.HEARTBEAT) {
            List<?> entries = events.stream().map(event -> raw ? event.getRawEntry() : event.getEntry()).toList();
            producer.send(destination, new Message(++batch, raw, entries), this);
        }
        return true;
    }

    @Override
    public void commit() {
        if (kafka.history().stream().anyMatch(sent -> new String(sent.value(), StandardCharsets.UTF_8).contains("the_end"))) {
            done.complete(null);
        }
    }

    @Override
    public void rollback() {
        done.completeExceptionally(new IllegalStateException("Canal could not send a batch"));
    }

    void print(PrintStream file) {
        for (var sent : kafka.history()) {
            String value = flat ? new String(sent.value(), StandardCharsets.UTF_8)
                : "{\"base64\":\"" + Base64.getEncoder().encodeToString(sent.value()) + "\"}";
            file.printf("{\"topic\":\"%s\",\"partition\":%d,\"key\":%s,\"value\":%s}%n", sent.topic(), sent.partition(), sent.key(), value);
        }
    }

    static MysqlEventParser parser(JSONObject settings, int port, String binlog, String gtids) {
        var parser = new MysqlEventParser() {
            {
                // The history that Canal keeps by default, without the database that it is saved in.
                tableMetaTSDB = new MemoryTableMeta() {
                    @Override
                    public boolean rollback(EntryPosition position) {
                        return true;
                    }
                };
            }

            /** Canal knows Alibaba's RDS by its variables, which this server lacks. */
            @Override
            protected void preDump(ErosaConnection connection) {
                super.preDump(connection);
                try {
                    field(TableMetaCache.class, "isOnRDS").set(field(MysqlEventParser.class, "tableMetaCache").get(this), true);
                } catch (ReflectiveOperationException error) {
                    throw new IllegalStateException(error);
                }
            }
        };
        var start = new EntryPosition(binlog, 4L, 1L);
        start.setGtid(gtids);
        var positions = new MemoryLogPositionManager();
        positions.start();
        parser.setDestination("example");
        parser.setSlaveId(200);
        parser.setMasterInfo(new AuthenticationInfo(new InetSocketAddress("127.0.0.1", port), "cdc", "cdc"));
        parser.setMasterPosition(start);
        parser.setLogPositionManager(positions);
        parser.setConnectionCharset("UTF-8");
        parser.setEventFilter(new AviaterRegexFilter(".*\\..*"));
        parser.setEventBlackFilter(new AviaterRegexFilter("mysql\\.slave_.*", false));
        // As shipped. Only the parallel parser heeds filter.dml.*.
        parser.setParallel(true);
        parser.setParallelThreadSize(1);
        parser.setIsGTIDMode(settings.getBooleanValue("gtidon"));
        parser.setFieldFilter((String) settings.getOrDefault("filter.field", ""));
        parser.setFieldBlackFilter((String) settings.getOrDefault("filter.black.field", ""));
        parser.setFilterDmlInsert(settings.getBooleanValue("filter.dml.insert"));
        parser.setFilterDmlUpdate(settings.getBooleanValue("filter.dml.update"));
        parser.setFilterDmlDelete(settings.getBooleanValue("filter.dml.delete"));
        parser.setFilterRows(settings.getBooleanValue("filter.rows"));
        parser.setFilterTableError(true);
        return parser;
    }

    public static void main(String[] arguments) {
        try {
            var runs = JSON.parseObject(Files.readString(Path.of(arguments[0])));
            for (String name : runs.keySet()) {
                var sink = new CaptureSettings(runs.getJSONObject(name));
                var parser = parser(runs.getJSONObject(name), Integer.parseInt(arguments[1]), arguments[2], arguments[3]);
                parser.setEventSink(sink);
                parser.start();
                sink.done.get(120, TimeUnit.SECONDS);
                parser.stop();
                try (var file = new PrintStream(name + ".jsonl")) {
                    sink.print(file);
                }
            }
        } catch (Exception error) {
            error.printStackTrace();
            System.exit(1);
        }
        System.exit(0); // Canal leaves threads behind.
    }
}
