import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONWriter;
import com.alibaba.otter.canal.connector.core.producer.MQMessageUtils;
import com.alibaba.otter.canal.filter.aviater.AviaterRegexFilter;
import com.alibaba.otter.canal.parse.inbound.mysql.MysqlEventParser;
import com.alibaba.otter.canal.parse.inbound.mysql.tsdb.MemoryTableMeta;
import com.alibaba.otter.canal.parse.index.MemoryLogPositionManager;
import com.alibaba.otter.canal.parse.support.AuthenticationInfo;
import com.alibaba.otter.canal.protocol.CanalEntry.Entry;
import com.alibaba.otter.canal.protocol.CanalEntry.EntryType;
import com.alibaba.otter.canal.protocol.FlatMessage;
import com.alibaba.otter.canal.protocol.Message;
import com.alibaba.otter.canal.protocol.position.EntryPosition;
import com.alibaba.otter.canal.sink.AbstractCanalEventSink;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;

/** Runs Canal's parser on the port given, and writes what its Kafka producer would send to the current folder. */
public class CaptureCanal extends AbstractCanalEventSink<List<Entry>> {
    static final int PARTITIONS = 3;
    static final String BY_KEY = ".*\\..*:$pk$";
    static final String BY_RULES = "shop.orders:customer^id,shop\\.it.*:Region,shop.tally";
    static final String TOPICS = "shop.orders,numeric:kinds\\.(ints|numbers),odd,rest.of.shop:shop,ddl\\..*";

    record Hashing(PrintStream file, String rules, boolean databaseHash) {}

    final ThreadPoolExecutor executor = (ThreadPoolExecutor) Executors.newFixedThreadPool(1);
    final PrintStream plain = new PrintStream("canal.jsonl");
    final PrintStream topics = new PrintStream("canal-topics.jsonl");
    final List<Hashing> hashings = List.of(
        new Hashing(new PrintStream("canal-hash-pk.jsonl"), BY_KEY, true),
        new Hashing(new PrintStream("canal-hash-rules.jsonl"), BY_RULES, false));
    long batch;

    CaptureCanal() throws IOException {}

    static void print(PrintStream file, int partition, FlatMessage message) {
        file.print("{\"partition\":" + partition + ",\"key\":null,\"value\":");
        file.writeBytes(JSON.toJSONBytes(message, JSONWriter.Feature.WriteNulls));
        file.println("}");
    }

    void send(Message message) {
        for (Map.Entry<String, Message> routed : MQMessageUtils.messageTopics(message, "example", TOPICS).entrySet()) {
            var rows = MQMessageUtils.buildMessageData(routed.getValue(), executor);
            for (FlatMessage flat : MQMessageUtils.messageConverter(rows, message.getId())) {
                topics.printf("{\"topic\":\"%s\",\"database\":\"%s\",\"table\":\"%s\"}%n",
                    routed.getKey().replace('.', '_'), flat.getDatabase(), flat.getTable());
                if ("shop".equals(flat.getDatabase())) {
                    hashings.forEach(hashing -> split(hashing, flat));
                }
                print(plain, 0, flat);
            }
        }
    }

    static void split(Hashing hashing, FlatMessage flat) {
        FlatMessage[] parts = MQMessageUtils.messagePartition(flat, PARTITIONS, hashing.rules, hashing.databaseHash);
        for (int partition = 0; partition < parts.length; partition++) {
            if (parts[partition] != null) {
                print(hashing.file, partition, parts[partition]);
            }
        }
    }

    @Override
    public boolean sink(List<Entry> entries, InetSocketAddress source, String destination) {
        if (entries.get(0).getEntryType() == EntryType.HEARTBEAT) {
            return true; // Canal's own sink drops these too.
        }
        batch++;
        // One entry at a time, so that the files are in binlog order whatever the topic.
        entries.forEach(entry -> send(new Message(batch, new ArrayList<>(List.of(entry)))));
        return true;
    }

    @Override
    public void interrupt() {}

    public static void main(String[] arguments) throws Exception {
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
        };
        var address = new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0]));
        parser.setDestination("example");
        parser.setSlaveId(200);
        parser.setMasterInfo(new AuthenticationInfo(address, "cdc", "cdc"));
        parser.setMasterPosition(new EntryPosition("mysql-bin.000001", 4L, 1L));
        parser.setConnectionCharset("UTF-8");
        parser.setEventFilter(new AviaterRegexFilter(".*\\..*"));
        parser.setEventBlackFilter(new AviaterRegexFilter("mysql\\.slave_.*", false));
        var positions = new MemoryLogPositionManager();
        positions.start();
        parser.setLogPositionManager(positions);
        parser.setParallel(false);
        parser.setEventSink(new CaptureCanal());
        parser.start();
        Thread.currentThread().join();
    }
}
