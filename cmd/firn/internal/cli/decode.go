package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/firn/firn/cmd/firn/internal/decode"
	"github.com/firn/firn/cmd/firn/internal/dump"
	"github.com/firn/firn/layout"
)

const millisecondTime = decode.TimeFormat

func decodeCommand() *cobra.Command {
	var input dumpFlags
	var spec layoutFlag
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "decode [ID...]",
		Short: "Show the time, node and sequence of IDs, given as arguments or on standard input",
		Long: `Show the time, node and sequence of IDs, or the version and time of UUIDs.

It also reads what customers quote: a link with an ID, an order number, a typed ID, and with
--key-file a sealed typed ID or an opaque token. Put -- before a token that starts with a hyphen.
Without --layout, a link to discord.com is read in the discord layout.

Without arguments it reads standard input, in any form that firn audit reads.
--format is the form of the input; IDs are shown in decimal.

With --json an ID has id, time, node and sequence. Where they apply, it also has datacenter and worker, type for
a typed ID, user_suffix for an order number, and small for a number that more likely came from a counter.
A UUID has id, version and any time.

The key file has one key a line, in hex, in base64 or as text. A file of 16, 24 or 32 bytes may also be one raw key.`,
		Example: `  firn decode 1541815603606036480
  firn decode --layout discord --json 175928847299117063
  firn decode https://shop.example/orders/1541815603606036480
  firn decode usr_1asd13xh1f800
  firn decode --key-file opaque.key -- TOKEN
  firn decode --column order_id < orders.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			sealer, err := readKeyFile(cmd, decode.ReadKeys)
			if err != nil {
				return err
			}
			syntax := dump.Syntax{Format: input.form.format, UUIDs: true, OrderNumbers: true, Typed: true, Tokens: sealer}
			answer := func(value dump.Value) (string, error) {
				l := spec.layout
				if preset := decode.PresetOf(value.Host); preset != "" && !cmd.Flags().Changed("layout") {
					l = layout.Must(layout.Parse(preset))
				}
				return decode.Value(l, value, asJSON)
			}
			return (&converter{syntax: syntax, column: input.column, answer: answer}).run(cmd, args)
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown") { // one token in 64 starts with a hyphen
			return fmt.Errorf("%w; if that is a token, put -- before it", err)
		}
		return err
	})
	input.register(cmd.Flags())
	spec.register(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	cmd.Flags().String("key-file", "", "a `FILE` of the keys that open sealed IDs and opaque tokens, one a line, in hex or base64")
	return cmd
}
