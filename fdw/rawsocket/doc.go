// Package rawsocket reads and writes non-blocking sockets, for connections to clients and to shards alike.
//
// These calls never block, so the scheduler need not be told of them. Told, it would hand the
// core to another thread during a send on loopback, which also does the receiver's work.
//
// It is not offered as API.
package rawsocket
