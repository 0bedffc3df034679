// Package physical has the rules that choose how each node runs: by which index or join method, with which
// runtime filters, and on which goroutines. It is not offered as API.
package physical
