// Package pgtrgm is the extension pg_trgm, which measures how alike two texts are by the triples of characters that they share.
// Every character has Unicode's case and class, whatever the database's locale.
// It is not offered as API.
package pgtrgm

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// The settings that the operators %, <% and <<% compare with.
const (
	SimilarityThreshold           = "pg_trgm.similarity_threshold"
	WordSimilarityThreshold       = "pg_trgm.word_similarity_threshold"
	StrictWordSimilarityThreshold = "pg_trgm.strict_word_similarity_threshold"
)

func init() {
	text, float4 := types.Text, types.Float4
	functions := []builtin.Function{
		builtin.Scalar("show_trgm", builtin.ArrayType(text), builtin.PerRow(show), text).NeverFails().WithCost(100),
		builtin.Scalar("show_limit", float4, builtin.PerRow(showLimit)).WithVolatility(builtin.Stable),
		builtin.VolatileOf("set_limit", float4, setLimit, float4),
	}
	functions[2].Configures = true
	for _, m := range []struct {
		name, threshold string
		compare         comparer
		// operators has the test and the distance, and then the same with their operands the other way round.
		operators []string
	}{
		{"similarity", SimilarityThreshold, (*measure).whole, []string{"%", "<->"}},
		{"word_similarity", WordSimilarityThreshold, (*measure).word, []string{"<%", "<<->", "%>", "<->>"}},
		{"strict_word_similarity", StrictWordSimilarityThreshold, (*measure).strictWord, []string{"<<%", "<<<->", "%>>", "<->>>"}},
	} {
		value := measuring(m.name, float4, m.compare, "", func(s float32, _ float64) vector.Value { return vector.FloatValue(float64(s)) })
		distance := measuring(m.name+"_dist", float4, m.compare, "", func(s float32, _ float64) vector.Value {
			return vector.FloatValue(float64(1 - s))
		}).WithOp(m.operators[1])
		test := measuring(m.name+"_op", types.Bool, m.compare, m.threshold, func(s float32, least float64) vector.Value {
			return vector.BoolValue(float64(s) >= least)
		}).WithOp(m.operators[0]).WithVolatility(builtin.Stable)
		if len(m.operators) > 2 {
			distance.Name += "_op"
			functions = append(functions,
				test.Flipped(m.name+"_commutator_op").WithOp(m.operators[2]), distance.Flipped(m.name+"_dist_commutator_op").WithOp(m.operators[3]))
		}
		functions = append(functions, value, distance, test)
	}
	extension.Register(extension.Extension{
		OID: 9040, Name: "pg_trgm", Version: "1.6", Comment: "the likeness of texts, by their trigrams", Functions: functions,
		OperatorClasses: []index.Class{
			{Name: "gin_trgm_ops", Method: "gin", Type: text, Support: indexSupport()},
			{Name: "gist_trgm_ops", Method: "gist", Type: text, Support: indexSupport()},
		},
		Settings: []settings.Definition{
			settings.Fraction(SimilarityThreshold, "0.3", "The least similarity that the operator % accepts."),
			settings.Fraction(StrictWordSimilarityThreshold, "0.5", "The least similarity that the operators <<% and %>> accept."),
			settings.Fraction(WordSimilarityThreshold, "0.6", "The least similarity that the operators <% and %> accept."),
		},
	})
}

type comparer func(m *measure, a, b []byte) (float32, error)

// bytesPerCharacter bounds the memory that a text's trigrams take, in a list that grows by copying.
const bytesPerCharacter = 16

// measuring is the row of a function of a similarity, and of the value of a setting if that is named.
func measuring(name string, result types.Type, compare comparer, setting string, finish func(float32, float64) vector.Value) builtin.Function {
	return builtin.Scalar(name, result, func(site *builtin.Site) builtin.Kernel {
		m, least := &measure{site: site}, 0.0
		kernel := builtin.TryPairs(func(a, b vector.Value) (vector.Value, error) {
			if err := site.Session.Reserve(bytesPerCharacter * int64(len(a.Bytes)+len(b.Bytes))); err != nil {
				return vector.Null, err
			}
			similarity, err := compare(m, a.Bytes, b.Bytes)
			return finish(similarity, least), err
		})(site)
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) (err error) {
			if setting != "" {
				if least, err = Threshold(site.Session, setting); err != nil {
					return err
				}
			}
			return kernel(out, args, rows)
		}
	}, types.Text, types.Text).NeverFails().WithCost(100)
}

// Threshold reads one of the settings.
func Threshold(session builtin.Session, setting string) (float64, error) {
	text, err := session.Setting(setting)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(text, 64)
}

func showLimit(site *builtin.Site, _ []vector.Value) (vector.Value, error) {
	least, err := Threshold(site.Session, SimilarityThreshold)
	return vector.FloatValue(float64(float32(least))), err
}

func setLimit(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	_, err := site.Live().SetSetting(SimilarityThreshold, string(types.Float4.AppendText(nil, args[0], nil)), false)
	return args[0], err
}

// show orders the trigrams by bytes that are signed, as PostgreSQL does on x86.
func show(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	if err := site.Session.Reserve(bytesPerCharacter * int64(len(args[0].Bytes))); err != nil {
		return vector.Null, err
	}
	const signs = 0x808080
	trigrams := AppendTrigrams(nil, args[0].Bytes)
	slices.SortFunc(trigrams, func(a, b Trigram) int { return cmp.Compare(a^signs, b^signs) })
	names := make([]vector.Value, len(trigrams))
	for i, t := range trigrams {
		names[i] = vector.StringValue(t.String())
	}
	return types.List(names).Value(), nil
}
