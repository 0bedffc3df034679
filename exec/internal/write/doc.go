// Package write changes and locks rows.
//   - The operators are modify, upsert, merge_into and lock_rows.
//   - They write through a table (table*.go), which routes rows to partitions, checks them and keeps indexes.
//   - What must wait for the end of the statement or the transaction is an Event: triggers, foreign keys and deferred keys.
package write
