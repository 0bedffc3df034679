package searchfuncs

import (
	"cmp"
	"iter"
	"strings"

	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	for _, t := range []types.Type{types.JSON, types.JSONB} {
		registerConfigured(analyzing("to_tsvector", tsvector, jsonVector, t))
		registerConfigured(analyzing(t.Name+"_to_tsvector", tsvector, jsonVector, t, types.JSONB))
	}
}

// document is a json or a jsonb value.
type document[D any] interface {
	~[]byte
	Kind() jsonb.Kind
	Members() iter.Seq[jsonb.Member[D]]
	AppendUnquoted(dst []byte) ([]byte, error)
}

// indexed says which parts of a document give words.
type indexed struct {
	keys  bool
	kinds [jsonb.Object + 1]bool
}

func readIndexed(flags jsonb.Value) (parts indexed, err error) {
	const hint = `Possible values are: "string", "numeric", "boolean", "key", and "all".`
	if flags.Kind() == jsonb.Object {
		return parts, pgerr.New(pgerr.InvalidParameterValue, "wrong flag type, only arrays and scalars are allowed")
	} else if flags.Kind().Scalar() {
		flags = jsonb.Build(jsonb.Array, []jsonb.Member[jsonb.Value]{{Value: flags}})
	}
	for flag := range flags.Members() {
		if flag.Value.Kind() != jsonb.String {
			return parts, pgerr.New(pgerr.InvalidParameterValue, "flag array element is not a string").WithHint(hint)
		}
		name, _ := flag.Value.AppendUnquoted(nil) // only json can fail
		known := false
		for word, part := range map[string]*bool{
			"key": &parts.keys, "string": &parts.kinds[jsonb.String], "numeric": &parts.kinds[jsonb.Number], "boolean": &parts.kinds[jsonb.Bool],
		} {
			if strings.EqualFold(string(name), word) || strings.EqualFold(string(name), "all") {
				*part, known = true, true
			}
		}
		if !known {
			return parts, pgerr.New(pgerr.InvalidParameterValue, `wrong flag in flag array: "%s"`, name).WithHint(hint)
		}
	}
	return parts, nil
}

func jsonVector(c *call, args []vector.Value) (_ vector.Value, err error) {
	var parts indexed
	if parts.kinds[jsonb.String] = true; len(args) > 1 {
		if parts, err = readIndexed(args[1].Bytes); err != nil {
			return vector.Null, err
		}
	}
	d := c.NewDocument()
	add := func(text []byte) error { return d.Add(c.ctx, text, true) }
	if c.argTypes[0].Is(types.JSONB) {
		err = eachText(jsonb.Value(args[0].Bytes), &parts, add)
	} else if text, invalid := jsonb.NewText(args[0].Bytes); invalid != nil {
		err = invalid
	} else {
		err = eachText(text, &parts, add)
	}
	if err != nil {
		return vector.Null, err
	}
	return types.TSVectorValue(d.Vector())
}

func eachText[D document[D]](d D, parts *indexed, visit func([]byte) error) (err error) {
	if d.Kind().Scalar() {
		if !parts.kinds[d.Kind()] {
			return nil
		}
		text, err := d.AppendUnquoted(nil)
		return cmp.Or(err, visit(text))
	}
	for member := range d.Members() {
		if parts.keys && d.Kind() == jsonb.Object {
			err = visit(member.Key)
		}
		if err = cmp.Or(err, eachText(member.Value, parts, visit)); err != nil {
			return err
		}
	}
	return nil
}

// mapStrings changes each string of a document, other than its keys.
func mapStrings(t types.Type, v vector.Value, change func([]byte) ([]byte, error)) (vector.Value, error) {
	source := v.Bytes
	if t.Is(types.JSONB) {
		source = jsonb.Value(v.Bytes).AppendText(nil)
	}
	text, err := jsonb.NewText(source)
	if err != nil {
		return vector.Null, err
	}
	changed, err := appendMapped(nil, text, change)
	if err != nil {
		return vector.Null, err
	}
	return t.ParseText(changed, nil)
}

func appendMapped(dst []byte, d jsonb.Text, change func([]byte) ([]byte, error)) (_ []byte, err error) {
	brackets := "[]"
	switch kind := d.Kind(); {
	case kind == jsonb.String:
		text, err := d.AppendUnquoted(nil)
		if err == nil {
			text, err = change(text)
		}
		return jsonb.AppendQuoted(dst, text), err
	case kind.Scalar():
		return append(dst, d...), nil
	case kind == jsonb.Object:
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	start := len(dst)
	for member := range d.Members() {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if d.Kind() == jsonb.Object {
			dst = append(jsonb.AppendQuoted(dst, member.Key), ':')
		}
		if dst, err = appendMapped(dst, member.Value, change); err != nil {
			return nil, err
		}
	}
	return append(dst, brackets[1]), nil
}
