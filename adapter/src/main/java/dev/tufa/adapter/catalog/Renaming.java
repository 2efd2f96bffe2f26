package dev.tufa.adapter.catalog;

import dev.tufa.adapter.parse.Lexemes;
import dev.tufa.adapter.parse.SqlText;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts a new name into the text of the objects that use the old one. It goes by words and their
 * neighbours, so whoever calls it checks that the result still means the same.
 */
final class Renaming {
  private static final Set<String> BEFORE_RELATION =
      Set.of("FROM", "JOIN", "INTO", "TABLE", "FEEDBACK", "PUBLIC.");
  private static final Set<String> BEFORE_ITEM =
      Set.of("SELECT", "STREAM", "DISTINCT", "ALL", ",", ".");

  private final String body;
  private final List<MatchResult> words;
  private final BitSet inOptions = new BitSet();

  /** {@code body} follows the object's name. Its options are left alone. */
  Renaming(String body) {
    this.body = body;
    words = Lexemes.of(body).stream().filter(word -> !Lexemes.isComment(word.group())).toList();
    for (int at = 0; at < words.size(); at++) {
      boolean begins = word(at).equals("WITH") && word(at + 1).equals("(");
      inOptions.set(at, begins || (at > 0 && inOptions.get(at - 1) && !word(at - 1).equals(")")));
    }
  }

  /** {@code isColumnToo} says whether a column has the old name as well. */
  String relation(String from, String to, boolean isColumnToo) {
    return replace(
        at -> {
          boolean mayBe = namesRelation(at) || (!isColumnToo && word(at - 1).equals(","));
          return mayBe && isName(at) && name(at).equalsIgnoreCase(from) ? to : null;
        });
  }

  /** {@code names} gives new names by old ones, in any letter case. */
  String columns(Map<String, String> names) {
    return replace(at -> namesColumn(at) ? names.get(name(at)) : null);
  }

  boolean mentionsColumn(String column) {
    return IntStream.range(0, words.size())
        .anyMatch(at -> namesColumn(at) && name(at).equalsIgnoreCase(column));
  }

  /** Whether it is a view whose columns are named by its query, with no list and no star. */
  boolean spellsOutColumns() {
    return word(0).matches("AS|WITH")
        && IntStream.range(0, words.size())
            .noneMatch(at -> word(at).equals("*") && BEFORE_ITEM.contains(word(at - 1)));
  }

  private boolean namesRelation(int at) {
    String before = word(at - 1).equals(".") ? word(at - 2) + "." : word(at - 1);
    return BEFORE_RELATION.contains(before)
        || (at == 1 && before.equals("ON"))
        || word(at + 1).equals(".");
  }

  private boolean namesColumn(int at) {
    // In EXTRACT(HOUR FROM time) and IS DISTINCT FROM, a column follows the word.
    boolean isOperand =
        word(at - 2).equals("DISTINCT") || word(at - 4).matches("EXTRACT|TRIM|SUBSTRING");
    boolean isInViewsList =
        word(0).equals("(") && IntStream.range(0, at).noneMatch(i -> word(i).equals(")"));
    return isName(at)
        && !isInViewsList
        && (!namesRelation(at)
            || (isOperand && word(at - 1).equals("FROM") && !word(at + 1).equals(".")));
  }

  /** Not a text, a function or the unit of a duration. */
  private boolean isName(int at) {
    return !inOptions.get(at)
        && !word(at).startsWith("'")
        && !word(at + 1).equals("(")
        && !word(at - 1).matches("\\d+|'.*");
  }

  private String replace(IntFunction<@Nullable String> names) {
    StringBuilder text = new StringBuilder(body);
    for (int at = words.size() - 1; at >= 0; at--) {
      String name = names.apply(at);
      if (name != null) {
        text.replace(words.get(at).start(), words.get(at).end(), SqlText.name(name));
      }
    }
    return text.toString();
  }

  private String name(int at) {
    return Lexemes.unquoted(words.get(at).group());
  }

  private String word(int at) {
    return at < 0 || at >= words.size() ? "" : words.get(at).group().toUpperCase(Locale.ROOT);
  }
}
