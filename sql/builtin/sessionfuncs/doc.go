// Package sessionfuncs declares the functions that read or change the session: its identity, settings, sequences,
// advisory locks, cursors and random numbers.
// It is not offered as API.
package sessionfuncs
