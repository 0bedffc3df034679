// Package jsonfuncs declares the functions, operators and aggregates of json, jsonb and jsonpath.
// It is not offered as API.
package jsonfuncs
