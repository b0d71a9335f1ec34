package leasing

import (
	"context"
	"maps"
	"slices"
)

// maxVersions is how many of its writes to one node a client remembers. To forget one is safe: the record then
// counts as another holder's.
const maxVersions = 32

// versions are those of the records that a client has written or may have, by node, oldest first (rule 7).
type versions map[int64][]string

// written returns the nodes that may have a record of this client's, whatever the replies said.
func (c *Client) written() []int64 { return slices.Sorted(maps.Keys(c.versions)) }

// wrote reports whether the record of node in v is this client's. The token cannot tell: two restores of one
// process snapshot share it.
func (c *Client) wrote(node int64, v *View) bool {
	record, found := v.Nodes[node]
	return found && slices.Contains(c.versions[node], record.Version)
}

// put replaces the record of node that v shows, under a new version.
func (c *Client) put(ctx context.Context, v *View, node int64, record NodeRecord) (stored []byte, err error) {
	record.Version = c.random()
	known := slices.Concat(c.versions[node], []string{record.Version})
	if len(known) > maxVersions {
		// However many writes fail, the record that they meant to replace is still ours.
		oldest := slices.IndexFunc(known, func(version string) bool { return version != v.Nodes[node].Version })
		known = slices.Delete(known, oldest, oldest+1)
	}
	c.versions[node] = known
	w := writeOf(nodeKey(node), record)
	if !record.Released {
		w.Holder = record.name()
	}
	return w.New, c.swap(ctx, v, w)
}

// forgetTaken drops the versions of nodes that others now hold, where no late write of ours can land.
func (c *Client) forgetTaken(v *View) {
	maps.DeleteFunc(c.versions, func(node int64, _ []string) bool { return v.Nodes[node].IsLive(v) && !c.wrote(node, v) })
}
