// Package dml binds INSERT, UPDATE, DELETE, MERGE and COPY, of a table or through the views above one.
// Each becomes a plan.Modify, and notes the locks and privileges that the write needs.
package dml
