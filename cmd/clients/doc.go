// Package clients tests that real drivers and tools work unmodified. It is a module of its own,
// so that the server neither depends on them nor needs them installed. It is not offered as API.
package clients
