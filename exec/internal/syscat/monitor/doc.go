// Package monitor declares the relations and functions that show or steer a running server:
// its sessions, locks, counters, subscriptions and backups.
package monitor
