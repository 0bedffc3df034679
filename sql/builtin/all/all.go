// Package all fills the table of built-in functions, by importing every family and every extension.
// Until it has, a look-up in the table panics, so no program can run with only some of them.
// It is not offered as API.
package all

import (
	"github.com/tributarydb/tributary/sql/builtin"
	_ "github.com/tributarydb/tributary/sql/builtin/aggfuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/arrayfuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/bitfuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/jsonfuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/moneyfuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/networkfuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/numberfuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/pointfuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/rangefuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/searchfuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/sessionfuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/textfuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/timefuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/typefuncs"
	_ "github.com/tributarydb/tributary/sql/builtin/windowfuncs"
	_ "github.com/tributarydb/tributary/sql/extension/btree"
	_ "github.com/tributarydb/tributary/sql/extension/citext"
	_ "github.com/tributarydb/tributary/sql/extension/fuzzystrmatch"
	_ "github.com/tributarydb/tributary/sql/extension/hstore"
	_ "github.com/tributarydb/tributary/sql/extension/intarray"
	_ "github.com/tributarydb/tributary/sql/extension/ltree"
	_ "github.com/tributarydb/tributary/sql/extension/moddatetime"
	_ "github.com/tributarydb/tributary/sql/extension/pgcrypto"
	_ "github.com/tributarydb/tributary/sql/extension/pgstatstatements"
	_ "github.com/tributarydb/tributary/sql/extension/pgtrgm"
	_ "github.com/tributarydb/tributary/sql/extension/tsmsystemrows"
	_ "github.com/tributarydb/tributary/sql/extension/unaccent"
	_ "github.com/tributarydb/tributary/sql/extension/uuidossp"
)

func init() { builtin.MarkComplete() }
