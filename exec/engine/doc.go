// Package engine runs SQL for connections. An Engine is the open server, and a Session one connection.
// It is not offered as API.
//
// A Session owns the transaction and the settings, and takes each statement from text to rows: query.go and extended.go
// are the two protocols, statement.go runs what has a plan, and utility.go dispatches the rest.
// State with rules of its own is in the packages under internal, each of which names what little it needs of a session.
//
// Only the session's goroutine may use a Session. Operators that run on others get a workerSession.
package engine
