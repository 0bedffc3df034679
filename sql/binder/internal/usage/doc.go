// Package usage lists what a statement uses: the tables to lock, the privileges to check and the routines that it calls.
// Binding only notes them. The caller takes the locks, and then asks whether anything is denied.
package usage
