import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONWriter;
import com.alibaba.otter.canal.client.kafka.KafkaCanalConnector;
import com.alibaba.otter.canal.protocol.FlatMessage;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Reads a topic with Canal's own client, and writes each FlatMessage as a line of JSON. */
public class CanalReader extends KafkaCanalConnector {
    private static final int PATIENCE_SECONDS = 60;

    CanalReader(String brokers, String topic) {
        super(brokers, topic, null, "canal-reader", 1000, true);
        // Canal's client starts a new group at the end of the topic.
        properties.put("auto.offset.reset", "earliest");
    }

    /** Arguments: BROKERS TOPIC EXPECTED_MESSAGES OUTPUT_FILE. */
    public static void main(String[] arguments) throws Exception {
        CanalReader reader = new CanalReader(arguments[0], arguments[1]);
        int missing = Integer.parseInt(arguments[2]);
        reader.connect();
        reader.subscribe();
        try (PrintWriter output = new PrintWriter(arguments[3], StandardCharsets.UTF_8)) {
            // Reads on past the expected number, so that a surplus shows.
            for (int idle = 0; idle < (missing > 0 ? PATIENCE_SECONDS : 1); idle++) {
                List<FlatMessage> messages = reader.getFlatList(1L, TimeUnit.SECONDS);
                for (FlatMessage message : messages) {
                    output.println(JSON.toJSONString(message, JSONWriter.Feature.WriteNulls));
                    missing--;
                    idle = -1;
                }
            }
        }
        reader.disconnect();
    }
}
