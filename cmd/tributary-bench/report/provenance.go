package report

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
)

// describeMachine adds the processor and the memory where the system tells them.
func describeMachine() string {
	text := fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	field := func(path, name string) string {
		content, _ := os.ReadFile(path) // only Linux has it
		if match := regexp.MustCompile(`(?m)^` + name + `\s*:\s*(.*)$`).FindSubmatch(content); match != nil {
			return string(match[1])
		}
		return ""
	}
	if model := field("/proc/cpuinfo", "model name"); model != "" {
		text += " of " + model
	}
	if kB, err := strconv.ParseFloat(strings.TrimSuffix(field("/proc/meminfo", "MemTotal"), " kB"), 64); err == nil {
		text += fmt.Sprintf(", %.0f GB", kB/(1<<20))
	}
	return text
}

// CommitOf returns the commit that a program was built from, as Go has stamped it, or else as the folder of its source has it now.
func CommitOf(ctx context.Context, program, source string) string {
	stamps := map[string]string{}
	if info, err := buildinfo.ReadFile(program); err == nil {
		for _, s := range info.Settings {
			stamps[s.Key] = s.Value
		}
	}
	if revision := stamps["vcs.revision"]; revision != "" {
		return revision[:min(12, len(revision))] + map[string]string{"true": "-dirty"}[stamps["vcs.modified"]]
	} else if source != "" {
		if name, err := exec.CommandContext(ctx, "git", "-C", source, "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*").Output(); err == nil {
			return strings.TrimSpace(string(name))
		}
	}
	return "unknown"
}

// serverURL matches one whole, since a password may be in any part of it.
var serverURL = regexp.MustCompile(`(?s)postgres(ql)?://.*`)

// commandLine is what was run, less the addresses of existing servers.
func commandLine(args []string) string {
	text := "tributary-bench"
	for _, arg := range args {
		text += " " + serverURL.ReplaceAllString(arg, "URL")
	}
	return text
}
