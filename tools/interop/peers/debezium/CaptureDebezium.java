import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.io.PrintStream;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Runs Debezium engines on the port given, and writes their records to the current folder.
 *
 * <p>After the port may come pairs of a name and its settings, to run in place of the usual four.
 */
public class CaptureDebezium {
    static final String COMMON = """
        connector.class=io.debezium.connector.mysql.MySqlConnector
        database.hostname=127.0.0.1
        database.user=cdc
        database.password=cdc
        topic.prefix=server
        snapshot.mode=no_data
        offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore
        schema.history.internal=io.debezium.relational.history.MemorySchemaHistory
        converter.schemas.enable=false
        converter.replace.null.with.default=false
        record.processing.threads=1
        """;
    static final String NUMBERS_ONLY = """
        include.schema.changes=false
        table.include.list=kinds.(ints|numbers|typed_key),shop.notes
        """;

    static final Pattern SNAPSHOT = Pattern.compile("\"snapshot\":\"(true|first|last)");

    /** Schemas are long, so one that the file has had already is replaced by its number. */
    static String shortened(String message, List<String> schemas) {
        if (message == null || !message.startsWith("{\"schema\":")) {
            return message;
        }
        int payload = message.indexOf(",\"payload\":");
        int number = schemas.indexOf(message.substring(0, payload));
        if (number < 0) {
            schemas.add(message.substring(0, payload));
            return message;
        }
        return "{\"schema\":" + number + message.substring(payload);
    }

    static String line(ChangeEvent<String, String> event, List<String> schemas) {
        String headers = event.headers().stream()
            .filter(header -> !header.getKey().startsWith("__debezium.context"))
            .map(header -> "\"" + header.getKey() + "\":" + header.getValue())
            .collect(Collectors.joining(","));
        return "{\"topic\":\"" + event.destination() + "\""
            + (event.partition() == null ? "" : ",\"partition\":" + event.partition())
            + ",\"key\":" + shortened(event.key(), schemas) + (headers.isEmpty() ? "" : ",\"headers\":{" + headers + "}")
            + ",\"value\":" + shortened(event.value(), schemas) + "}";
    }

    static void start(String port, int serverId, String name, String settings) throws IOException {
        var properties = new Properties();
        properties.load(new StringReader(COMMON + settings));
        properties.setProperty("name", name);
        properties.setProperty("database.port", port);
        properties.setProperty("database.server.id", String.valueOf(serverId));
        properties.setProperty("custom.metric.tags", "run=" + name); // Engines cannot share metric names.
        var file = new PrintStream(name + ".jsonl");
        var schemas = new ArrayList<String>();
        var engine = DebeziumEngine.create(Json.class, Json.class, Json.class).using(properties)
            .notifying(event -> {
                // The rest describe the tables that were there before the binlog began.
                if (event.value() == null || !SNAPSHOT.matcher(event.value()).find()) {
                    file.println(line(event, schemas));
                }
            })
            .using((success, message, error) -> {
                System.err.println(name + ": " + message);
                if (error != null) {
                    error.printStackTrace();
                }
                Runtime.getRuntime().halt(1);
            });
        new Thread(engine.build()).start();
    }

    public static void main(String[] arguments) throws Exception {
        String port = arguments[0];
        for (int index = 1; index < arguments.length; index += 2) {
            start(port, 300 + index, arguments[index], arguments[index + 1]);
        }
        if (arguments.length == 1) {
            start(port, 300, "debezium", "database.exclude.list=maxwell");
            start(port, 301, "debezium-decimal-string", NUMBERS_ONLY + "decimal.handling.mode=string");
            start(port, 302, "debezium-decimal-double", NUMBERS_ONLY + "decimal.handling.mode=double");
            start(port, 303, "debezium-unsigned-precise", NUMBERS_ONLY + "bigint.unsigned.handling.mode=precise");
        }
        Thread.currentThread().join();
    }
}
