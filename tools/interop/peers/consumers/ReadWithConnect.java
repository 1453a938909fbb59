import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.Date;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;

/** For each input line, a key or a value, prints what Kafka Connect's converter reads with its default settings. */
public class ReadWithConnect {
    /** Null, or a pair of the schema's name or type, and the value as text or as a list or map of such pairs. */
    static Object described(Schema schema, Object value) {
        if (value == null) {
            return null;
        }
        Object content = value.toString();
        if (value instanceof Struct struct) {
            Map<String, Object> fields = new LinkedHashMap<>();
            schema.fields().forEach(field -> fields.put(field.name(), described(field.schema(), struct.get(field))));
            content = fields;
        } else if (value instanceof List<?> items) {
            content = items.stream().map(item -> described(schema.valueSchema(), item)).toList();
        } else if (value instanceof byte[] bytes) {
            content = HexFormat.of().formatHex(bytes);
        } else if (value instanceof Date date) {
            content = String.valueOf(date.getTime());
        }
        return Arrays.asList(schema.name() == null ? schema.type().getName() : schema.name(), content);
    }

    public static void main(String[] arguments) throws Exception {
        var converter = new JsonConverter();
        converter.configure(Map.of(), false);
        var json = new ObjectMapper();
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            SchemaAndValue read = converter.toConnectData("topic", line.getBytes(UTF_8));
            ConnectSchema.validateValue(read.schema(), read.value());
            System.out.println(json.writeValueAsString(described(read.schema(), read.value())));
        }
    }
}
