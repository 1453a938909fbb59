import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONWriter;
import com.alibaba.otter.canal.client.CanalMessageDeserializer;
import com.alibaba.otter.canal.protocol.CanalEntry.Column;
import com.alibaba.otter.canal.protocol.CanalEntry.Entry;
import com.alibaba.otter.canal.protocol.CanalEntry.EntryType;
import com.alibaba.otter.canal.protocol.CanalEntry.RowChange;
import com.alibaba.otter.canal.protocol.CanalEntry.RowData;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** For each input line, a list of Kafka values in base64, prints the [table, kind, row] that Canal's client finds. */
public class ReadPackets {
    static Map<String, String> row(List<Column> columns) {
        Map<String, String> row = new LinkedHashMap<>();
        columns.forEach(column -> row.put(column.getName(), column.getIsNull() ? null : column.getValue()));
        return row;
    }

    static void read(Entry entry, List<Object> rows) throws Exception {
        String table = entry.getHeader().getSchemaName() + "." + entry.getHeader().getTableName();
        RowChange change = RowChange.parseFrom(entry.getStoreValue());
        for (RowData data : change.getRowDatasList()) {
            switch (change.getEventType()) {
                case INSERT -> rows.add(List.of(table, "+I", row(data.getAfterColumnsList())));
                case DELETE -> rows.add(List.of(table, "-D", row(data.getBeforeColumnsList())));
                case UPDATE -> {
                    rows.add(List.of(table, "-U", row(data.getBeforeColumnsList())));
                    rows.add(List.of(table, "+U", row(data.getAfterColumnsList())));
                }
                default -> throw new IllegalStateException("rows in " + entry);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            List<Object> rows = new ArrayList<>();
            for (String value : JSON.parseArray(line, String.class)) {
                for (Entry entry : CanalMessageDeserializer.deserializer(Base64.getDecoder().decode(value)).getEntries()) {
                    if (entry.getEntryType() == EntryType.ROWDATA) {
                        read(entry, rows);
                    }
                }
            }
            System.out.println(JSON.toJSONString(rows, JSONWriter.Feature.WriteNulls));
        }
    }
}
