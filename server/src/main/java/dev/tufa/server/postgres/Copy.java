package dev.tufa.server.postgres;

import static java.util.stream.Collectors.joining;

import dev.tufa.server.postgres.sql.Lexer;
import dev.tufa.server.postgres.sql.Node;
import dev.tufa.server.postgres.sql.Phrase;
import dev.tufa.server.postgres.wire.Outbox;
import dev.tufa.server.postgres.wire.PgError;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code COPY ... FROM STDIN} and {@code COPY ... TO STDOUT}. */
final class Copy {
  private Copy() {}

  /** Reads what follows COPY. Gives null if it names a file, which is for the engine. */
  static @Nullable Action read(Client client, Phrase words) {
    List<Node> subject = new ArrayList<>();
    while (!words.isAtEnd() && !words.peek().is("from", "to")) {
      subject.add(words.next());
    }
    boolean isLoad = words.accept("from", "stdin");
    if (subject.isEmpty() || !(isLoad || words.accept("to", "stdout"))) {
      return null;
    }
    CopyFormat format = CopyFormat.read(words);
    Node last = subject.get(subject.size() - 1);
    boolean isQuery = !isLoad && subject.size() == 1 && last.isRoundBrackets();
    List<Node> table = subject.subList(0, subject.size() - (last.isRoundBrackets() ? 1 : 0));
    if (!isQuery) {
      Phrase name = new Phrase(table);
      name.name();
      name.end();
    }
    Node columns = last.isRoundBrackets() ? last : Node.fill(last, "(*)").items().get(0);
    List<Node> nodes =
        isQuery
            ? last.inside()
            : Node.fill(last, "SELECT $1 FROM $2", columns.inside(), table).items();
    if (nodes.isEmpty()) {
      throw last.error(PgError.SYNTAX, "Expected a query between these brackets.");
    }
    return values -> {
      EngineStatement query = new EngineStatement(client, nodes, List.of());
      long count =
          isLoad
              ? new CopyIn(client, insert(client, subject, query.columns().size()), format).run()
              : CopyOut.run(client, query, format);
      return Action.Reply.done("COPY " + count);
    };
  }

  private static EngineStatement insert(Client client, List<Node> target, int width) {
    Node first = target.get(0);
    List<Node> row =
        Lexer.statements(
                IntStream.rangeClosed(1, width)
                    .mapToObj(i -> "$" + i)
                    .collect(joining(", ", " VALUES (", ")")))
            .get(0);
    return new EngineStatement(
        client,
        Stream.of(Node.fill(first, "INSERT INTO").items(), target, row)
            .flatMap(List::stream)
            .toList(),
        List.of());
  }

  /** Tells the client to start, with the message 'G' for sending or 'H' for receiving. */
  static void announce(Outbox out, char type, int width, CopyFormat format) {
    int code = format.isBinary() ? 1 : 0;
    out.begin(type);
    out.int8(code);
    out.int16(width);
    for (int i = 0; i < width; i++) {
      out.int16(code);
    }
    out.end();
  }
}
