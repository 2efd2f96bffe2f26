package dev.tufa.server.postgres.sql;

import dev.tufa.server.postgres.wire.PgError;
import java.util.List;

/** Reads the pieces of a statement from left to right. */
public final class Phrase {
  private static final int MAX_NAME_LENGTH = 256;

  private final List<Node> nodes;
  private int at;

  public Phrase(List<Node> nodes) {
    this.nodes = nodes;
  }

  public Node peek() {
    return Node.at(nodes, at);
  }

  public Node next() {
    if (isAtEnd()) {
      throw expected("more");
    }
    return nodes.get(at++);
  }

  public boolean isAtEnd() {
    return at == nodes.size();
  }

  int position() {
    return at;
  }

  /** Reads these words or signs, if they come next. */
  public boolean accept(String... words) {
    for (int i = 0; i < words.length; i++) {
      if (!Node.at(nodes, at + i).is(words[i])) {
        return false;
      }
    }
    at += words.length;
    return true;
  }

  /** Reads one of these, if it comes next. */
  public boolean acceptAny(String... choices) {
    boolean found = peek().is(choices);
    at += found ? 1 : 0;
    return found;
  }

  public void expect(String... words) {
    if (!accept(words)) {
      throw expected(String.join(" ", words));
    }
  }

  /** A name, with its dots if it has any. */
  public String name() {
    StringBuilder name = new StringBuilder();
    do {
      if (!peek().isName()) {
        throw expected("a name");
      }
      name.append(name.isEmpty() ? "" : ".").append(next().value());
    } while (accept("."));
    if (name.length() > MAX_NAME_LENGTH) {
      throw nodes
          .get(at - 1)
          .error("42622", "A name has up to " + MAX_NAME_LENGTH + " characters.");
    }
    return name.toString();
  }

  public List<Node> rest() {
    List<Node> rest = nodes.subList(at, nodes.size());
    at = nodes.size();
    return rest;
  }

  public void end() {
    if (!isAtEnd()) {
      throw expected("the end of the statement");
    }
  }

  public PgError expected(String what) {
    return Node.at(nodes, Math.min(at, nodes.size() - 1))
        .error(PgError.SYNTAX, "Expected " + what + (isAtEnd() ? " after this." : " here."));
  }
}
