// Package moddatetime is the extension of that name, whose trigger function sets a column to the time of each update.
// It is not offered as API.
package moddatetime

import "github.com/tributarydb/tributary/sql/extension"

func init() {
	extension.Register(extension.Extension{OID: 9130, Name: "moddatetime", Version: "1.0", Comment: "a trigger that records when a row was updated", Trigger: true})
}
