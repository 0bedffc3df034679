// Package stored says how a table of the catalog lies in storage, and has the work that reads one without a plan: sampling and checking.
package stored
