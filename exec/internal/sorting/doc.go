// Package sorting has the Sort operator, which spills sorted runs, and the merging of sorted inputs.
package sorting
