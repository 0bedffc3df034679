package textfuncs

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func init() {
	inForm := func(f func(norm.Form, []byte) vector.Value) builtin.Impl {
		return builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			const mostGrowth = 11
			form, known := norm.NFC, true
			if len(args) > 1 {
				form, known = normalForms[strings.ToUpper(args[1].Text())]
			}
			if !known {
				return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "invalid normalization form: %s", args[1].Bytes)
			} else if err := site.Session.Reserve(mostGrowth * int64(len(args[0].Bytes)-form.QuickSpan(args[0].Bytes))); err != nil {
				return vector.Null, err
			}
			return f(form, args[0].Bytes), nil
		})
	}
	text := types.Text
	builtin.RegisterOptional(builtin.Scalar("normalize", text, inForm(func(form norm.Form, s []byte) vector.Value {
		return vector.BytesValue(form.Bytes(s))
	}), text, text).WithCost(30), 1)
	builtin.RegisterOptional(builtin.Scalar("is_normalized", types.Bool, inForm(func(form norm.Form, s []byte) vector.Value {
		return vector.BoolValue(form.IsNormal(s))
	}), text, text).WithCost(30), 1)
}
