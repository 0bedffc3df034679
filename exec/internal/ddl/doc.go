// Package ddl runs the commands that change the catalog. It only dispatches: the work is in the packages below.
//
// A command is a function of a [command.Command] and the statement's parse tree. To add one, write that function in the
// package for its kind of object, and add a case to dispatch.go. An action of ALTER TABLE is a row in altertable/actions.go.
// A new kind of object gets a package, and a case in each command of package objects that applies to it.
//
// Each group imports only itself and those after it:
//
//	objects, privileges, altertable            commands that apply to many kinds of object
//	schemas, cluster, extensions, usertypes,   one kind of object each
//	views, tables, partitions, columns, constraints,
//	indexes, triggers, routines, sequences,
//	policies, statistics, operators,
//	foreign, roles
//	drop, shards, validate, expressions        steps that many commands share
//	command, depend, hint                      locks, names and edits; dependencies; storage parameters
package ddl
