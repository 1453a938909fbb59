import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONWriter;
import com.alibaba.otter.canal.protocol.FlatMessage;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Proxy;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;

/** For each input line {reader, type, message}, prints the [kind, row] pairs that the reader found. */
public class ReadMessages {
    static final ClassLoader LOADER = ClassLoader.getSystemClassLoader();
    // A reader asks its context only for the type information that a running job would need.
    static final DynamicTableSource.Context CONTEXT = (DynamicTableSource.Context) Proxy.newProxyInstance(
        LOADER, new Class<?>[] {DynamicTableSource.Context.class}, (proxy, method, arguments) -> TypeInformation.of(RowData.class));

    static List<Object> readWithCanal(String message) {
        FlatMessage flat = JSON.parseObject(message, FlatMessage.class);
        List<Object> rows = new ArrayList<>();
        for (int index = 0; flat.getData() != null && index < flat.getData().size(); index++) {
            Map<String, String> row = flat.getData().get(index);
            if (flat.getType().equals("UPDATE")) {
                var before = new HashMap<>(row);
                before.putAll(flat.getOld().get(index));
                rows.add(List.of("-U", before));
            }
            rows.add(List.of(Map.of("INSERT", "+I", "UPDATE", "+U", "DELETE", "-D").get(flat.getType()), row));
        }
        return rows;
    }

    static List<Object> readWithFlink(String format, String rowType, String message) throws Exception {
        LogicalType type = LogicalTypeParser.parse(rowType, LOADER);
        var reader = FactoryUtil.discoverFactory(LOADER, DeserializationFormatFactory.class, format)
            .createDecodingFormat(null, new Configuration())
            .createRuntimeDecoder(CONTEXT, TypeConversions.fromLogicalToDataType(type));
        reader.open(null);
        List<RowData> rows = new ArrayList<>();
        reader.deserialize(message.getBytes(UTF_8), new ListCollector<>(rows));
        return rows.stream().<Object>map(row -> List.of(row.getRowKind().shortString(), plain(row, type))).toList();
    }

    /** Flink's value as text, or as a list or map of texts. */
    static Object plain(Object value, LogicalType type) {
        if (value instanceof RowData row) {
            Map<String, Object> fields = new LinkedHashMap<>();
            for (RowType.RowField field : ((RowType) type).getFields()) {
                Object cell = RowData.createFieldGetter(field.getType(), fields.size()).getFieldOrNull(row);
                fields.put(field.getName(), plain(cell, field.getType()));
            }
            return fields;
        }
        if (value instanceof ArrayData array) {
            return IntStream.range(0, array.size()).mapToObj(index -> array.getString(index).toString()).toList();
        }
        return value == null ? null : switch (type.getTypeRoot()) {
            case VARBINARY -> HexFormat.of().formatHex((byte[]) value);
            case DATE -> LocalDate.ofEpochDay((int) value).toString();
            default -> value.toString();
        };
    }

    public static void main(String[] arguments) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            var job = JSON.parseObject(line);
            String reader = job.getString("reader");
            String message = job.getString("message");
            var rows = reader.equals("FlatMessage") ? readWithCanal(message) : readWithFlink(reader, job.getString("type"), message);
            System.out.println(JSON.toJSONString(rows, JSONWriter.Feature.WriteNulls));
        }
    }
}
