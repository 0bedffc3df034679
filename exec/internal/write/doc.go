// Package write changes and locks rows.
//   - The operators are modify, upsert, merge_into and lock_rows.
//   - They write through a table (table*.go), which routes rows to partitions, checks them and keeps indexes.
//   - A distributed table's rows go to its shards (table_shard.go), and its keys that span them stay here (table_global.go).
//   - What must wait for the end of the statement or the transaction is an Event: triggers, foreign keys and deferred keys.
package write
