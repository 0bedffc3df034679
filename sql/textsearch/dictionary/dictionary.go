// Package dictionary turns tokens into lexemes: it folds their case, drops stop words, and stems.
// It is not offered as API.
package dictionary

import (
	"bytes"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Verdict is what a dictionary makes of a token.
type Verdict uint8

// The verdicts.
const (
	// Unknown leaves the token to the next dictionary.
	Unknown Verdict = iota
	// Stop drops it, though it still takes a place.
	Stop
	Known
	// Filtered gives the next dictionary a changed token.
	Filtered
)

// Dictionary returns a token's lexeme, if it is Known or Filtered. Any goroutine may call it.
type Dictionary func(token []byte) ([]byte, Verdict)

// Templates has the maker of each kind of dictionary, by name.
var Templates = map[string]func([]catalog.SearchOption) (Dictionary, error){"simple": newSimple, "snowball": newSnowball}

// AddFilter adds the template of an extension's dictionary, which changes tokens for the next. Only an init function may call it.
func AddFilter(name string, filter func(dst, token []byte) []byte) {
	Templates[name] = func(options []catalog.SearchOption) (Dictionary, error) {
		if !slices.Equal(options, FilterOptions(name)) {
			return nil, pgerr.Unsupported("changing the rules of the dictionary %s", name)
		}
		return func(token []byte) ([]byte, Verdict) {
			if changed := filter([]byte{}, token); !bytes.Equal(changed, token) {
				return changed, Filtered
			}
			return nil, Unknown
		}, nil
	}
}

// FilterOptions are those of an extension's dictionary.
func FilterOptions(name string) []catalog.SearchOption {
	return []catalog.SearchOption{{Name: "rules", Value: name}}
}

// New makes a dictionary, or says what is wrong with its options.
func New(d *catalog.SearchDictionary) (Dictionary, error) { return Templates[d.Template](d.Options) }

func errOption(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

// readOptions takes the names that a template knows, as messages spell them, and returns their values by those.
func readOptions(options []catalog.SearchOption, template string, known ...string) (map[string]string, error) {
	values := map[string]string{}
	for _, option := range options {
		i := slices.IndexFunc(known, func(name string) bool { return strings.ToLower(name) == option.Name })
		if i < 0 {
			return nil, errOption(`unrecognized %s parameter: "%s"`, template, option.Name)
		} else if _, repeated := values[known[i]]; repeated {
			return nil, errOption("multiple %s parameters", known[i])
		}
		values[known[i]] = option.Value
	}
	return values, nil
}

func stopWordsOf(values map[string]string) (map[string]bool, error) {
	name, given := values["StopWords"]
	if !given {
		return nil, nil
	} else if !HasStopWords(name) {
		return nil, pgerr.Unsupported(`the stop-word file "%s"`, name)
	}
	return stopLists[name](), nil
}

// folding returns the dictionary that passes the lower case of each token to rest, unless it is a stop word.
func folding(stopWords map[string]bool, rest Dictionary) Dictionary {
	return func(token []byte) ([]byte, Verdict) {
		if token = bytes.ToLower(token); len(token) == 0 || stopWords[string(token)] {
			return nil, Stop
		}
		return rest(token)
	}
}

func newSimple(options []catalog.SearchOption) (Dictionary, error) {
	values, err := readOptions(options, "simple dictionary", "StopWords", "Accept")
	if err != nil {
		return nil, err
	}
	verdict := Known
	if text, given := values["Accept"]; given {
		if accepts, err := types.Bool.ParseText([]byte(text), nil); err != nil {
			return nil, pgerr.Syntax("accept requires a Boolean value")
		} else if !accepts.True() {
			verdict = Unknown
		}
	}
	stopWords, err := stopWordsOf(values)
	return folding(stopWords, func(token []byte) ([]byte, Verdict) { return token, verdict }), err
}

// maxStemmed is the length past which a token is no word of any language.
const maxStemmed = 1000

func newSnowball(options []catalog.SearchOption) (Dictionary, error) {
	values, err := readOptions(options, "Snowball", "StopWords", "Language")
	if err != nil {
		return nil, err
	}
	language, given := values["Language"]
	stem := stemmers[strings.ToLower(language)]
	switch {
	case !given:
		return nil, errOption("missing Language parameter")
	case stem == nil && slices.Contains(languages, strings.ToLower(language)):
		return nil, pgerr.Unsupported(`the Snowball stemmer for language "%s"`, language)
	case stem == nil:
		return nil, pgerr.New(pgerr.UndefinedObject, `no Snowball stemmer available for language "%s" and encoding "UTF8"`, language)
	}
	stopWords, err := stopWordsOf(values)
	return folding(stopWords, func(token []byte) ([]byte, Verdict) {
		if len(token) > maxStemmed {
			return token, Known
		}
		env := snowballstem.NewEnv(string(token))
		if stem(env); env.Current() == "" {
			return token, Known
		}
		return append(token[:0], env.Current()...), Known
	}), err
}
