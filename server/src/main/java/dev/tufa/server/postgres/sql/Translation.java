package dev.tufa.server.postgres.sql;

import dev.tufa.adapter.parse.Scripts;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Pieces written out as the text that the engine reads, with the way back to the client's. */
public final class Translation {
  private static final Pattern PLACE = Pattern.compile("Line (\\d{1,9}), column (\\d{1,9}): ");
  private static final Pattern LINE_BREAK = Pattern.compile("\r\n|\r|\n");

  /**
   * One {@code ?} of the text.
   *
   * @param parameter which of the client's it is, from 0
   * @param isPlaced whether its place fixes its type, as in a row of an INSERT or after LIMIT
   * @param typeOid the type that it has unless the client gives another, or 0 for the engine to
   *     find
   * @param index where the client's text has it
   */
  public record Slot(int parameter, boolean isPlaced, int typeOid, int index) {}

  private final StringBuilder text = new StringBuilder();
  private final IntArrayList starts = new IntArrayList();
  private final IntArrayList origins = new IntArrayList();
  private final List<Slot> slots = new ArrayList<>();
  private final Map<Integer, DataType> casts;
  private final String sql;
  private int lastEnd;

  public Translation(List<Node> nodes) {
    this(nodes, Map.of());
  }

  /** {@code casts} gives some slots a type, by their number from 0. */
  public Translation(List<Node> nodes, Map<Integer, DataType> casts) {
    this.casts = casts;
    boolean insertsValues =
        nodes.get(0).is("insert", "upsert") && nodes.stream().noneMatch(node -> node.is("select"));
    write(nodes, insertsValues ? 1 : -1);
    sql = text.toString();
    text.setLength(0);
    text.trimToSize();
  }

  private void write(List<Node> nodes, int levelsToRow) {
    for (int i = 0; i < nodes.size(); i++) {
      Node node = nodes.get(i);
      text.append(node.gap());
      if (node.kind() == Node.Kind.PARAMETER) {
        Node before = Node.at(nodes, i - 1);
        boolean isPlaced =
            before.is("limit", "offset", "first", "next")
                || (levelsToRow == 0 && before.is(",", "") && Node.at(nodes, i + 1).is(",", ")"));
        DataType cast = casts.get(slots.size());
        slots.add(new Slot(node.number() - 1, isPlaced, node.typeOid(), node.index()));
        append(
            node,
            cast == null
                ? "?"
                : cast.kind() == DataType.Kind.INTERVAL_MILLIS
                    ? "(CAST(? AS BIGINT) * INTERVAL '0.001' SECOND)"
                    : "CAST(? AS " + cast + ")");
      } else if (node.kind() != Node.Kind.RUN) {
        append(node, node.text());
      }
      if (!node.items().isEmpty()) {
        write(node.items(), node.kind() == Node.Kind.RUN ? -1 : levelsToRow - 1);
      }
    }
  }

  private void append(Node node, String written) {
    boolean wouldJoin =
        node.index() != lastEnd
            && !text.isEmpty()
            && Lexer.isInWord(text.charAt(text.length() - 1))
            && Lexer.isInWord(written.charAt(0));
    text.append(wouldJoin ? " " : "");
    if (text.length() > Scripts.MAX_STATEMENT_LENGTH) {
      throw new PgError(
          PgError.LIMIT_EXCEEDED, "The statement is too long once it is written out. Simplify it.");
    }
    starts.add(text.length());
    origins.add(node.index());
    text.append(written);
    lastEnd = node.index() + node.text().length();
  }

  public String sql() {
    return sql;
  }

  public List<Slot> slots() {
    return slots;
  }

  /** The first slot that is wanted, from a place in the client's text on; -1 if there is none. */
  public int slotFrom(int index, IntPredicate wanted) {
    return IntStream.range(0, slots.size())
        .filter(slot -> slots.get(slot).index >= index && wanted.test(slot))
        .findFirst()
        .orElse(-1);
  }

  /** The engine's error, with its line and column turned into a place in the client's text. */
  public PgError placed(TufaException failure) {
    PgError error = PgError.of(failure);
    Matcher place = PLACE.matcher(error.getMessage());
    if (!place.lookingAt()) {
      return error;
    }
    Matcher breaks = LINE_BREAK.matcher(sql);
    int lineStart = 0;
    for (int line = Integer.parseInt(place.group(1)); line > 1 && breaks.find(); line--) {
      lineStart = breaks.end();
    }
    int found =
        Arrays.binarySearch(
            starts.elements(), 0, starts.size(), lineStart + Integer.parseInt(place.group(2)) - 1);
    return new PgError(
        error.state(),
        error.getMessage().substring(place.end()),
        origins.getInt(found >= 0 ? found : Math.max(0, -found - 2)));
  }
}
