// Package group has the operators that reduce rows with equal keys: hash aggregation, which spills, and Unique.
package group
