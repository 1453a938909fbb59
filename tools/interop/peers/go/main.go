// Reads the output of `binlogue rows --format tidb` with TiDB's own message types,
// and prints a JSON line for each row change and DDL statement.
package main

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"log"
	"os"
	"strings"

	pb "github.com/pingcap/tidb-tools/tidb-binlog/proto/go-binlog"
)

type object = map[string]any

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Each column has only the fields that the message sets.
func image(table *pb.Table, row *pb.Row) object {
	if row == nil {
		return nil
	}
	if len(row.Columns) != len(table.ColumnInfo) {
		log.Fatalf("a row of %s has %d columns", table.GetTableName(), len(row.Columns))
	}
	columns := object{}
	for index, column := range row.Columns {
		info := table.ColumnInfo[index]
		fields := object{"type": info.MysqlType}
		if column.IsNull != nil {
			fields["is_null"] = column.IsNull
		}
		if column.Int64Value != nil {
			fields["int64"] = column.Int64Value
		}
		if column.Uint64Value != nil {
			fields["uint64"] = column.Uint64Value
		}
		if column.DoubleValue != nil {
			fields["double"] = column.DoubleValue
		}
		if column.BytesValue != nil {
			fields["bytes"] = column.BytesValue
		}
		if column.StringValue != nil {
			fields["string"] = column.StringValue
		}
		columns[info.Name] = fields
	}
	return columns
}

func printMessage(message *pb.Binlog, out *json.Encoder) {
	if message.Type == pb.BinlogType_DDL {
		ddl := message.DdlData
		check(out.Encode(object{
			"op": "ddl", "database": ddl.SchemaName, "table": ddl.TableName, "sql": string(ddl.DdlQuery),
		}))
		return
	}
	for _, table := range message.DmlData.Tables {
		for _, mutation := range table.Mutations {
			before, after := mutation.ChangeRow, mutation.Row
			if mutation.GetType() == pb.MutationType_Delete {
				before, after = after, before
			}
			check(out.Encode(object{
				"op":       strings.ToLower(mutation.Type.String()),
				"database": table.SchemaName,
				"table":    table.TableName,
				"keys":     table.UniqueKeys,
				"before":   image(table, before),
				"after":    image(table, after),
			}))
		}
	}
}

func main() {
	input, err := io.ReadAll(os.Stdin)
	check(err)
	out := json.NewEncoder(os.Stdout)
	var lastTs int64
	for len(input) > 0 {
		size, start := binary.Uvarint(input)
		if start <= 0 || size > uint64(len(input)-start) {
			log.Fatal("a message is cut short")
		}
		end := start + int(size)
		var message pb.Binlog
		check(message.Unmarshal(input[start:end]))
		if message.CommitTs <= lastTs {
			log.Fatalf("commit_ts %d follows %d", message.CommitTs, lastTs)
		}
		printMessage(&message, out)
		input, lastTs = input[end:], message.CommitTs
	}
}
