// Package importrules holds the tests that keep the light packages light, and the tree in its shape.
package importrules

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/firn/firn/"

const commandRoot = "cmd/firn/internal/"

type goPackage struct {
	ImportPath                               string
	Imports, Deps, TestImports, XTestImports []string
}

func listPackages(t *testing.T) (packages []goPackage) {
	cmd := exec.Command("go", "list", "-json=ImportPath,Imports,Deps,TestImports,XTestImports", "./...")
	cmd.Dir = "../../.."
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		p.ImportPath = strings.TrimPrefix(p.ImportPath, module)
		packages = append(packages, p)
	}
	return packages
}

func isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return !strings.Contains(first, ".")
}

// isUnder reports whether path is one of roots, or below one that ends in a slash.
func isUnder(path string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		return path+"/" == root || path == root || (strings.HasSuffix(root, "/") && strings.HasPrefix(path, root))
	})
}

var engineDeps = []string{"layout", "clocksrc", "internal/timeline", "internal/cycles", "internal/core",
	"go.uber.org/atomic", "github.com/klauspost/cpuid/v2", "golang.org/x/sys/"}

// compiles lists all that a package may bring into a program, beside the standard library.
var compiles = map[string][]string{
	"layout":           nil,
	"layout/opaque":    {"layout", "internal/sealing"},
	"layout/typed":     {"layout", "layout/opaque", "internal/sealing", "internal/prefixed"},
	"clocksrc":         {"internal/timeline", "internal/cycles"},
	"engine":           engineDeps,
	"engine/snowflake": slices.Concat(engineDeps, []string{"engine"}),
	"engine/lease":     slices.Concat(engineDeps, []string{"engine", "engine/store", "internal/leasing", "internal/await"}),
	"engine/backfill":  slices.Concat(engineDeps, []string{"engine", "engine/store", "engine/lease", "internal/leasing", "internal/await"}),
	"engine/store":     nil,

	"engine/store/kubestore": {"engine/store", "engine/store/internal/records"},
}

// importers lists where a module may be imported, even by a test: those end up in users' go.sum.
var importers = []struct{ modules, allowed []string }{
	{[]string{"github.com/bwmarrin/", "github.com/sony/", "github.com/rs/xid", "github.com/oklog/"}, []string{"bench/", "fuzz/"}},
	{[]string{"github.com/spf13/"}, []string{commandRoot + "cli"}},
	{[]string{"github.com/google/uuid"}, []string{"bench/", "fuzz/", "cmd/"}},
	{[]string{"github.com/redis/", "github.com/jackc/", "github.com/go-sql-driver/", "github.com/lib/pq"},
		[]string{"engine/store/redisstore", "engine/store/sqlstore", "engine/store/internal/", "engine/autoinc/", "bench/", "cmd/", "docs/examples/",
			"engine/serial/internal/gaplesstest", "internal/testkit/released"}},
}

// layers are the command's packages, of which each may import only later ones. Its other packages do one job
// each and come next, and the library comes last.
var layers = []string{"cli", "httpapi", "service", "storeurl"}

func layerOf(path string) int {
	name, inCommand := strings.CutPrefix(path, commandRoot)
	name, _, _ = strings.Cut(name, "/")
	switch {
	case path == "cmd/firn":
		return -1
	case !inCommand:
		return len(layers) + 1
	case slices.Contains(layers, name):
		return slices.Index(layers, name)
	}
	return len(layers)
}

func TestTopLevelFolders(t *testing.T) {
	entries, err := os.ReadDir("../../..")
	if err != nil {
		t.Fatal(err)
	}
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			folders = append(folders, entry.Name())
		}
	}
	if want := []string{"bench", "clocksrc", "cmd", "docs", "engine", "fuzz", "internal", "layout"}; !slices.Equal(folders, want) {
		t.Errorf("the top-level folders are %v, want %v", folders, want)
	}
}

func TestImports(t *testing.T) {
	checked := 0
	for _, p := range listPackages(t) {
		if allowed, limited := compiles[p.ImportPath]; limited {
			checked++
			for _, dep := range p.Deps {
				if !isStandard(dep) && !isUnder(strings.TrimPrefix(dep, module), allowed) {
					t.Errorf("%s compiles %s", p.ImportPath, dep)
				}
			}
		}
		for _, imported := range slices.Concat(p.Imports, p.TestImports, p.XTestImports) {
			for _, rule := range importers {
				if isUnder(imported, rule.modules) && !isUnder(p.ImportPath, rule.allowed) {
					t.Errorf("%s imports %s", p.ImportPath, imported)
				}
			}
		}
		for _, imported := range p.Imports {
			// The command takes the prefix of a typed ID at run time, which users have no need of.
			isForTypedIDs := strings.HasPrefix(p.ImportPath, commandRoot) &&
				isUnder(imported, []string{module + "internal/prefixed", module + "internal/sealing"})
			if isUnder(p.ImportPath, []string{"cmd/", "docs/"}) && strings.HasPrefix(imported, module+"internal/") && !isForTypedIDs {
				t.Errorf("%s imports %s, which is not public", p.ImportPath, imported)
			}
			if from, to := layerOf(p.ImportPath), layerOf(strings.TrimPrefix(imported, module)); to < from {
				t.Errorf("%s imports %s, against the order %v", p.ImportPath, imported, layers)
			}
			if imported == "net/http" && p.ImportPath == commandRoot+"service" {
				t.Errorf("%s imports %s, but must know no transport", p.ImportPath, imported)
			}
		}
	}
	if checked != len(compiles) {
		t.Errorf("found %d of the %d packages that have a rule", checked, len(compiles))
	}
}
