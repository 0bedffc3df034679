package searchfuncs

import (
	"context"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/textsearch/dictionary"
	"github.com/tributarydb/tributary/sql/textsearch/token"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// These show what the parser, a dictionary or a configuration does.
func init() {
	table := func(name string, list builtin.ListFunc, columns []types.Field, args ...types.Type) builtin.Function {
		f := builtin.TableOf(name, types.Record, list, args...).WithVolatility(builtin.Stable)
		f.Table.Columns = columns
		return f
	}
	id, spelled := types.Field{Name: "tokid", Type: types.Int4}, types.Field{Name: "token", Type: text}
	alias, description := types.Field{Name: "alias", Type: text}, types.Field{Name: "description", Type: text}
	for _, parser := range []types.Type{text, types.OIDType} {
		builtin.Register(
			table("ts_token_type", listTokenTypes, []types.Field{id, alias, description}, parser),
			table("ts_parse", listTokens, []types.Field{id, spelled}, parser, text),
		)
	}
	registerConfigured(table("ts_debug", listReadings, []types.Field{
		alias, description, spelled, {Name: "dictionaries", Type: builtin.ArrayType(types.Regdictionary)},
		{Name: "dictionary", Type: types.Regdictionary}, {Name: "lexemes", Type: texts},
	}, text))
	builtin.Register(
		builtin.Scalar("ts_lexize", texts, builtin.PerRow(lexize), types.Regdictionary, text).WithCost(100),
		builtin.Scalar("get_current_ts_config", types.Regconfig, builtin.PerRow(func(site *builtin.Site, _ []vector.Value) (vector.Value, error) {
			oid, err := defaultConfiguration(site.Session)
			return vector.IntValue(int64(oid)), err
		})).WithVolatility(builtin.Stable),
	)
}

func checkParser(site *builtin.Site, parser vector.Value) error {
	if site.Args[0].Is(text) {
		parts, _ := quote.SplitName(parser.Text())
		return token.CheckParser(parts)
	} else if parser.Word != token.ParserOID {
		return pgerr.New(pgerr.UndefinedObject, "text search parser with OID %d does not exist", parser.Word)
	}
	return nil
}

func listTokenTypes(dst []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
	for t := token.ASCIIWord; t <= token.Last; t++ {
		dst = append(dst, vector.IntValue(int64(t)), vector.StringValue(t.Alias()), vector.StringValue(t.Description()))
	}
	return dst, checkParser(site, args[0])
}

// eachToken appends a row for each token of a text.
func eachToken(dst []vector.Value, site *builtin.Site, text []byte, row func(token.Type, []byte) []vector.Value) ([]vector.Value, error) {
	for t, text := range token.All(text) {
		if ctx := site.Session.Context(); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		room := cap(dst)
		if dst = append(dst, row(t, text)...); cap(dst) > room {
			if err := site.Session.Reserve(2 * vector.ValueBytes * int64(cap(dst))); err != nil {
				return nil, err
			}
		}
	}
	return dst, nil
}

func listTokens(dst []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
	if err := checkParser(site, args[0]); err != nil {
		return nil, err
	}
	return eachToken(dst, site, args[1].Bytes, func(t token.Type, text []byte) []vector.Value {
		return []vector.Value{vector.IntValue(int64(t)), vector.BytesValue(text)}
	})
}

func listReadings(dst []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
	var c call
	args, err := c.start(site, args)
	if err != nil {
		return nil, err
	}
	mappings := catalog.Get[*catalog.SearchConfiguration](c.catalog, c.configuration).Mappings
	return eachToken(dst, site, args[0].Bytes, func(t token.Type, text []byte) []vector.Value {
		var chain []vector.Value
		for _, oid := range mappings[uint8(t)] {
			chain = append(chain, vector.IntValue(int64(oid)))
		}
		r := c.First(t, text)
		return []vector.Value{
			vector.StringValue(t.Alias()), vector.StringValue(t.Description()), vector.BytesValue(text), types.List(chain).Value(),
			{Word: int64(r.Dictionary), Null: r.Dictionary == 0}, lexemesOf(r.Lexeme, r.Verdict),
		}
	})
}

func lexemesOf(lexeme []byte, verdict dictionary.Verdict) vector.Value {
	switch verdict {
	case dictionary.Unknown:
		return vector.Null
	case dictionary.Stop:
		return types.List(nil).Value()
	}
	return types.List([]vector.Value{vector.BytesValue(lexeme)}).Value()
}

func lexize(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	found := catalog.Get[*catalog.SearchDictionary](names(site.Session).Catalog, types.OID(args[0].Word))
	if found == nil {
		return vector.Null, pgerr.New(pgerr.UndefinedObject, "text search dictionary with OID %d does not exist", args[0].Word)
	}
	lookUp, err := dictionary.New(found)
	if err != nil {
		return vector.Null, err
	}
	return lexemesOf(lookUp(args[1].Bytes)), nil
}
