module binlogue/interop

go 1.22

require github.com/pingcap/tidb-tools v5.0.3+incompatible

require (
	github.com/golang/protobuf v1.5.4 // indirect
	google.golang.org/protobuf v1.33.0 // indirect
)
