package dev.tufa.formats.text;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Matches the names in a file or a message with those of a schema. */
public final class ColumnNames {
  private static final Pattern UNIT = Pattern.compile("\\s*(\\([^()]*\\)|\\[[^\\[\\]]*\\])\\s*$");
  private static final Pattern PUNCTUATION = Pattern.compile("[\\s\\p{Z}_#\\-\ufeff]+");

  /** From the strictest match to the loosest. */
  private static final List<UnaryOperator<String>> KEYS =
      List.of(
          name -> name,
          name -> name.toLowerCase(Locale.ROOT),
          ColumnNames::squeezed,
          name ->
              squeezed(
                  UNIT.matcher(Normalizer.normalize(name, Normalizer.Form.NFKC)).replaceFirst("")));

  private ColumnNames() {}

  private static String squeezed(String name) {
    String plain = Normalizer.normalize(name, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    return PUNCTUATION.matcher(plain).replaceAll("");
  }

  /**
   * Where a column is among the names, or -1. Letter case, spaces, underscores and a unit in
   * brackets are ignored only if no closer match exists.
   */
  public static int find(String column, List<String> names) {
    return find(column, names, KEYS);
  }

  private static int find(String column, List<String> names, List<UnaryOperator<String>> keys) {
    for (UnaryOperator<String> key : keys) {
      String wanted = key.apply(column);
      int[] found =
          IntStream.range(0, names.size())
              .filter(i -> key.apply(names.get(i)).equals(wanted))
              .toArray();
      if (found.length > 1) {
        throw new TufaException(
            ErrorCode.INVALID_VALUE,
            "Both '%s' and '%s' could be the column '%s'. Rename one."
                .formatted(names.get(found[0]), names.get(found[1]), column));
      }
      if (found.length == 1) {
        return found[0];
      }
    }
    return -1;
  }

  /** Whether there are columns, and a header's names have them all. */
  static boolean findsAll(List<String> columns, List<String> names) {
    List<String> distinct = columns.isEmpty() ? List.of() : distinct(names);
    return !columns.isEmpty() && columns.stream().allMatch(column -> find(column, distinct) >= 0);
  }

  /** Which column a member of a message stands for, or -1. Units count: they tell members apart. */
  static int findLoosely(String member, List<String> columns) {
    return find(member, columns, KEYS.subList(0, KEYS.size() - 1));
  }

  /** The names, with a number added to each repeat, and a name given to each blank. */
  public static List<String> distinct(List<String> names) {
    Set<String> written = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    written.addAll(names);
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<String> distinct = new ArrayList<>();
    for (String name : names) {
      String base = name.isEmpty() ? "column" + (distinct.size() + 1) : name;
      String candidate = base;
      for (int n = 2;
          (!candidate.equals(name) && written.contains(candidate)) || !taken.add(candidate);
          n++) {
        candidate = base + "_" + n;
      }
      distinct.add(candidate);
    }
    return distinct;
  }
}
