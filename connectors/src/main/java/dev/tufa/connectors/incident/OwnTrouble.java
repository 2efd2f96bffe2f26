package dev.tufa.connectors.incident;

import dev.tufa.adapter.catalog.Troubles;
import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.notice.Wording;
import dev.tufa.adapter.parse.WithClause;
import java.util.List;
import java.util.Map;

/** Tufa's own trouble, as one more alert. */
final class OwnTrouble implements Incidents {
  static final String NAME = "tufa_trouble";

  private static final String MESSAGE =
      "Tufa's {{kind}} '{{name}}' is {{#raised}}{{status}}. {{cause}}{{/raised}}"
          + "{{#cleared}}no longer {{status}}.{{/cleared}}";

  private final Troubles troubles;
  private final Wording wording;

  OwnTrouble(Troubles troubles) {
    this.troubles = troubles;
    wording =
        Wording.plain(NAME, troubles.log().schema(), 0, Troubles.KEYS, null)
            .ofRule(
                List.of("status", "cause"),
                values -> "",
                WithClause.of(Map.of(Wording.MESSAGE, MESSAGE)));
  }

  @Override
  public Wording wording() {
    return wording;
  }

  @Override
  public List<Open> open() {
    return troubles.openRaises().stream().map(raise -> new Open(raise, null, null)).toList();
  }

  @Override
  public long repeatMillis() {
    return 0;
  }
}
