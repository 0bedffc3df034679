// Package textsearch has the values of full-text search, and what is computed from them alone: matching, ranking and rewriting.
//   - A tsvector is held as a Vector, which is read in place. A tsquery is held as Encode writes it, and is read with DecodeQuery.
//   - Both forms are stored, and so never change.
//   - No Query has more than maxNodes nodes, which bounds every recursion over one.
//
// Its folders turn text into those values: token splits it, dictionary normalizes the tokens, and analysis joins the two.
// It is not offered as API.
package textsearch
