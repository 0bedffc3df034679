package monitor

import (
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.Declare("pg_notify(text, text) void volatile", func(f *builtin.Function) {
		f.CalledOnNull = true
		f.Impl = builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			var texts [2]string // NULL counts as empty
			for i, arg := range args {
				if !arg.Null {
					texts[i] = arg.Text()
				}
			}
			return vector.Value{}, syscat.NewCall(site, args).Live().Notify(texts[0], texts[1])
		})
	})
	syscat.Declare("pg_listening_channels() text", func(f *builtin.Function) {
		f.SessionOnly = true
		f.Table = builtin.Listed(func(_ []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
			return syscat.Convert(syscat.NewCall(site, args).Live().Channels(), vector.StringValue), nil
		})
	})
}
