package searchfuncs

import (
	"bytes"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/textsearch"
	"github.com/tributarydb/tributary/sql/textsearch/analysis"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

type parseFunc func([]byte, textsearch.Normalize) (*textsearch.Query, error)

func joinedBy(op textsearch.Op) parseFunc {
	return func(text []byte, normalize textsearch.Normalize) (*textsearch.Query, error) {
		return textsearch.ParsePlain(text, op, normalize)
	}
}

func init() {
	for name, parse := range map[string]parseFunc{
		"to_tsquery": textsearch.ParseQuery, "websearch_to_tsquery": textsearch.ParseWebSearch,
		"plainto_tsquery": joinedBy(textsearch.And), "phraseto_tsquery": joinedBy(textsearch.Phrase),
	} {
		registerConfigured(analyzing(name, tsquery, func(c *call, args []vector.Value) (vector.Value, error) {
			return types.TSQueryValue(c.parse(parse, args[0].Bytes))
		}, text))
	}
	registerConfigured(analyzing("to_tsvector", tsvector, func(c *call, args []vector.Value) (vector.Value, error) {
		return types.TSVectorValue(c.vector(args[0].Bytes))
	}, text))
	for _, t := range []types.Type{text, types.JSON, types.JSONB} {
		registerConfigured(analyzing("ts_headline", t, headline, t, tsquery))
		registerConfigured(analyzing("ts_headline", t, headline, t, tsquery, text))
	}
	builtin.Register(
		analyzing("ts_match_tq", types.Bool, matchText, text, tsquery).WithOp("@@"),
		analyzing("ts_match_tt", types.Bool, matchText, text, text).WithOp("@@"),
	)
}

func (c *call) parse(parse parseFunc, text []byte) (*textsearch.Query, error) {
	q, err := parse(text, c.Normalize(c.ctx))
	if q == nil && err == nil {
		message := pgerr.New(pgerr.SuccessfulCompletion, "text-search query contains only stop words or doesn't contain lexemes, ignored")
		if len(bytes.TrimSpace(text)) == 0 {
			message = pgerr.New(pgerr.SuccessfulCompletion, `text-search query doesn't contain lexemes: "%s"`, text)
		}
		c.Notice(message.WithSeverity(pgerr.SeverityNotice))
	}
	return q, err
}

func (c *call) vector(text []byte) (textsearch.Vector, error) {
	d := c.NewDocument()
	if err := d.Add(c.ctx, text, false); err != nil {
		return nil, err
	}
	return d.Vector()
}

func matchText(c *call, args []vector.Value) (_ vector.Value, err error) {
	var q *textsearch.Query
	if c.argTypes[1].Is(tsquery) {
		q = c.query.read(args[1])
	} else if q, err = c.parse(joinedBy(textsearch.And), args[1].Bytes); err != nil {
		return vector.Null, err
	}
	v, err := c.vector(args[0].Bytes)
	return vector.BoolValue(err == nil && q.Matches(v)), err
}

func headline(c *call, args []vector.Value) (vector.Value, error) {
	options, err := analysis.ParseHeadlineOptions(builtin.TextOr(args, 2, ""))
	if err != nil {
		return vector.Null, err
	}
	of := func(text []byte) ([]byte, error) {
		return c.Headline(c.ctx, text, c.query.read(args[1]), options, c.Session.Reserve)
	}
	if c.argTypes[0].Is(text) {
		result, err := of(args[0].Bytes)
		return vector.BytesValue(result), err
	}
	return mapStrings(c.argTypes[0], args[0], of)
}
