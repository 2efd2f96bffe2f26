package dev.tufa.cluster.script;

import com.google.common.hash.Hashing;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.relation.ViewRelation;
import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.streaming.time.Timing;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What the text of a rule, and of the views under it, says about it. */
final class Definitions {
  private static final Pattern LAYOUT =
      Pattern.compile("('[^']*'|\"[^\"]*\")|--[^\\n]*|/\\*.*?\\*/|\\s+", Pattern.DOTALL);
  private static final Pattern HARMLESS =
      Pattern.compile(
          "(?is)'[^']*'|--[^\\n]*|/\\*.*?\\*/|ORDER\\s+BY\\s+([\\w.\"]+\\s*,\\s*)?[\\w.\"]*_offset");
  private static final Pattern OFFSET = Pattern.compile("(?i)\\b_offset\\b");

  private Definitions() {}

  /** Whether a statement uses {@code _offset} for more than the order of arrival. */
  static boolean readsOffsets(String sql) {
    return OFFSET.matcher(HARMLESS.matcher(sql).replaceAll(" ")).find();
  }

  /**
   * Differs whenever the rule's state would mean something else. Comments, white space and the rows
   * of joined tables do not count.
   */
  static String fingerprint(CatalogScope scope, Listing rule) {
    return Hashing.murmur3_128().hashUnencodedChars(describe(scope, rule)).toString();
  }

  private static String describe(CatalogScope scope, Listing listing) {
    Map<String, String> copied = new TreeMap<>(listing.entry().definition().properties());
    copied.remove(RuleProgram.TABLE_CLOCK);
    return LAYOUT.matcher(listing.entry().definition().ddl()).replaceAll("$1")
        + copied
        + listing.dependencies().stream()
            .sorted()
            .map(name -> describeInput(scope, scope.find(name).orElseThrow()))
            .toList();
  }

  private static String describeInput(CatalogScope scope, Listing input) {
    Relation relation = scope.relation(input.name());
    if (relation instanceof ViewRelation) {
      return describe(scope, input);
    }
    return relation.schema()
        + (relation instanceof StreamRelation stream ? describe(stream.timing()) : "");
  }

  /** Savepoints hold this text. A key's wait is in its state, so learning it changes nothing. */
  private static String describe(Timing timing) {
    return " Timing[latenessMillis=%s, idleTimeoutMillis=%s]"
        .formatted(timing.latenessMillis(), timing.idleTimeoutMillis());
  }
}
