package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/firn/firn/engine/lease"
)

func showNodes(cmd *cobra.Command, namespace string, status lease.Status, asJSON bool) error {
	if status.Wait > 0 {
		cause := "the store is new or may have lost data"
		if !status.LastFailover.IsZero() {
			cause = "the database may have lost leases in a failover"
		}
		warn(cmd, fmt.Sprintf("%s, so a new client would wait %v for an ordinary node; "+
			"meanwhile it takes a spare one within 9s, if one is free (a layout with under 256 nodes has none)", cause, status.Wait.Round(time.Second)))
	}
	if asJSON {
		return printJSON(cmd, nodesAsJSON(status))
	}
	return outputError(writeNodeTable(cmd.OutOrStdout(), namespace, status))
}

func writeNodeTable(w io.Writer, namespace string, status lease.Status) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if status.Layout.IsValid() {
		fmt.Fprintf(table, "namespace %q, layout %v\n", namespace, status.Layout)
	}
	if at := lastFailover(status); at != "" {
		fmt.Fprintln(table, "last failover noticed at", at)
	}
	fmt.Fprintln(table, "NODE\tSTATE\tHOLDER\tFROM\tUNTIL\tPREVIOUS")
	for _, n := range status.Nodes {
		previous := "-"
		if n.Previous != nil {
			previous = holderName(n.Previous) + " until " + n.Previous.Until.Format(millisecondTime)
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\n", n.Node, nodeState(n), holderName(&n.Holder),
			n.Holder.From.Format(millisecondTime), n.Holder.Until.Format(millisecondTime), previous)
	}
	for _, nodes := range status.Reserved {
		fmt.Fprintf(table, "%s\treserved\t-\t-\t-\t-\n", rangeText(nodes))
	}
	return table.Flush()
}

type holderJSON struct {
	Host  string `json:"host"`
	PID   int    `json:"pid"`
	Token string `json:"token"`
	From  string `json:"from"`
	Until string `json:"until"`
}

type nodeJSON struct {
	Node     int64       `json:"node"`
	LastNode *int64      `json:"last_node,omitempty"` // of a reserved range
	State    string      `json:"state"`
	Holder   *holderJSON `json:"holder,omitempty"`
	Previous *holderJSON `json:"previous,omitempty"`
	// LastFailover is the store's, and so the same in every row.
	LastFailover string `json:"last_failover,omitempty"`
}

func nodesAsJSON(status lease.Status) (rows []nodeJSON) {
	holder := func(h *lease.Holder) *holderJSON {
		if h == nil {
			return nil
		}
		return &holderJSON{h.Host, h.PID, h.Token, h.From.Format(millisecondTime), h.Until.Format(millisecondTime)}
	}
	at := lastFailover(status)
	for _, n := range status.Nodes {
		rows = append(rows, nodeJSON{Node: n.Node, State: nodeState(n), Holder: holder(&n.Holder), Previous: holder(n.Previous), LastFailover: at})
	}
	for _, nodes := range status.Reserved {
		rows = append(rows, nodeJSON{Node: nodes.First, LastNode: &nodes.Last, State: "reserved", LastFailover: at})
	}
	return rows
}

func lastFailover(status lease.Status) string {
	if status.LastFailover.IsZero() {
		return ""
	}
	return status.LastFailover.Format(millisecondTime)
}

func nodeState(n lease.NodeStatus) string {
	switch {
	case n.Held:
		return "held"
	case n.Released:
		return "released"
	}
	return "lapsed"
}

// holderName escapes the host, which is another machine's text.
func holderName(h *lease.Holder) string {
	return strings.Trim(strconv.Quote(h.Host), `"`) + ":" + strconv.Itoa(h.PID)
}
