package dev.tufa.server.postgres.sql;

import dev.tufa.adapter.parse.Lexemes;
import dev.tufa.server.postgres.wire.PgError;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A piece of a statement: a token, or the pieces between two brackets.
 *
 * @param text as written; for brackets the opening one, and for a run what it stands for
 * @param gap the space and comments before it
 * @param index where the client's text has it, or what it was made from
 * @param items of brackets, ending with the closing one, or of a run
 */
public record Node(Kind kind, String text, String gap, int index, List<Node> items) {
  /** What a piece is. */
  public enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    PARAMETER,
    SIGN,
    BRACKETS,
    /** Pieces that are already translated, and stay together. */
    RUN
  }

  /** Stands before the first piece and after the last. */
  static final Node NONE = new Node(Kind.SIGN, "", "", -1, List.of());

  static Node at(List<Node> nodes, int index) {
    return index >= 0 && index < nodes.size() ? nodes.get(index) : NONE;
  }

  static Node run(String meaning, List<Node> items) {
    return new Node(Kind.RUN, meaning, "", items.get(0).index, List.copyOf(items));
  }

  /** SQL of our own in the place of {@code origin}, with {@code $n} replaced by the nth part. */
  @SafeVarargs
  public static Node fill(Node origin, String template, List<Node>... parts) {
    List<List<Node>> all = new ArrayList<>();
    for (List<Node> part : parts) {
      all.add(part);
    }
    return new Node(
        Kind.RUN, "", " ", origin.index, placed(Lexer.statements(template).get(0), origin, all));
  }

  private static List<Node> placed(List<Node> template, Node origin, List<List<Node>> parts) {
    return template.stream()
        .map(
            node ->
                node.kind == Kind.PARAMETER
                    ? new Node(Kind.RUN, "", node.gap, origin.index, parts.get(node.number() - 1))
                    : new Node(
                        node.kind,
                        node.text,
                        node.gap,
                        origin.index,
                        placed(node.items, origin, parts)))
        .toList();
  }

  /** Whether it is one of these words, in any letter case, or signs. */
  public boolean is(String... choices) {
    for (int i = 0; i < choices.length && (kind == Kind.WORD || kind == Kind.SIGN); i++) {
      if (text.equalsIgnoreCase(choices[i])) {
        return true;
      }
    }
    return false;
  }

  /** Whether it is this word, or has it anywhere inside. */
  boolean mentions(String word) {
    return is(word) || items.stream().anyMatch(item -> item.mentions(word));
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  public boolean isRoundBrackets() {
    return kind == Kind.BRACKETS && text.equals("(");
  }

  boolean isSquareBrackets() {
    return kind == Kind.BRACKETS && text.equals("[");
  }

  /** What a quotation says, or a word in lower case. */
  public String value() {
    return kind == Kind.STRING || kind == Kind.QUOTED_NAME
        ? Lexemes.unquoted(text)
        : text.toLowerCase(Locale.ROOT);
  }

  /** Of a parameter, from 1. */
  int number() {
    return Integer.parseInt(text.replaceFirst(":.*", "").substring(1));
  }

  /** A parameter that has this type, unless the client gives it another. */
  Node typed(int oid) {
    return withText(kind, "$" + number() + ":" + oid);
  }

  /** What {@link #typed} gave, or else 0. */
  int typeOid() {
    return text.contains(":") ? Integer.parseInt(text.substring(text.indexOf(':') + 1)) : 0;
  }

  /** What stands between the brackets. */
  public List<Node> inside() {
    return items.subList(0, items.size() - 1);
  }

  Node withInside(List<Node> nodes) {
    List<Node> all = new ArrayList<>(nodes);
    all.add(items.get(items.size() - 1));
    return new Node(kind, text, gap, index, all);
  }

  Node withText(Kind other, String written) {
    return new Node(other, written, gap, index, List.of());
  }

  /** The parts between commas. */
  public static List<List<Node>> split(List<Node> nodes) {
    List<List<Node>> parts = new ArrayList<>();
    for (int from = 0, at = 0; at <= nodes.size() && !nodes.isEmpty(); at++) {
      if (at == nodes.size() || nodes.get(at).is(",")) {
        parts.add(nodes.subList(from, at));
        from = at + 1;
      }
    }
    return parts;
  }

  public PgError error(String state, String message) {
    return new PgError(state, message, index);
  }
}
