package dev.tufa.server.postgres;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.postgres.PgSetting;
import dev.tufa.server.postgres.Action.Reply;
import dev.tufa.server.postgres.sql.Lexer;
import dev.tufa.server.postgres.sql.Node;
import dev.tufa.server.postgres.sql.Phrase;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells statements apart. Those about the connection are carried out here, and all else by the
 * engine.
 */
final class Actions {
  static final Action EMPTY = values -> Reply.done("");

  private final Client client;

  Actions(Client client) {
    this.client = client;
  }

  /** {@code declared} has the types that the client gave its first parameters. */
  Action read(List<Node> statement, List<Integer> declared) {
    Phrase words = new Phrase(statement);
    Node first = words.next();
    Action own =
        switch (first.kind() == Node.Kind.WORD ? first.value() : "") {
          case "begin", "start" -> begin(words, first.is("begin") ? "BEGIN" : "START TRANSACTION");
          case "commit", "end" -> commit(words);
          case "rollback", "abort" -> rollBack(words);
          case "savepoint" -> named("SAVEPOINT", words, client.transaction::save);
          case "release" -> {
            words.accept("savepoint");
            yield named("RELEASE", words, client.transaction::release);
          }
          case "set" -> set(words);
          case "reset" -> reset(words);
          case "show" -> show(words);
          case "declare" -> Cursors.declare(client, words, declared);
          case "fetch" -> Cursors.fetch(client, words, true);
          case "move" -> Cursors.fetch(client, words, false);
          case "close" -> forget("CLOSE CURSOR", words, client.portals);
          case "deallocate" -> {
            words.accept("prepare");
            yield forget("DEALLOCATE", words, client.statements);
          }
          case "discard" -> discard(words);
          // Pools send it, and no client can be listening.
          case "unlisten" -> words.accept("*") ? doing("UNLISTEN", () -> {}) : null;
          case "copy" -> Copy.read(client, words);
          default -> null;
        };
    if (own == null) {
      return new EngineStatement(client, statement, declared);
    }
    words.end();
    return own;
  }

  private static Action doing(String tag, Runnable work) {
    return values -> {
      work.run();
      return Reply.done(tag);
    };
  }

  private static Action named(String tag, Phrase words, Consumer<String> work) {
    String name = words.name();
    return doing(tag, () -> work.accept(name));
  }

  private static Action forget(String tag, Phrase words, Named<?> kept) {
    return words.accept("all")
        ? doing(tag + " ALL", () -> kept.removeIf(each -> true))
        : named(
            tag,
            words,
            name -> {
              kept.get(name);
              kept.remove(name);
            });
  }

  private Action discard(Phrase words) {
    words.expect("all");
    return doing(
        "DISCARD ALL",
        () -> {
          client.close();
          client.settings.resetAll();
        });
  }

  private Action begin(Phrase words, String tag) {
    words.acceptAny("work", "transaction");
    Runnable modes = modes(words, "");
    return doing(
        tag,
        () -> {
          if (!client.transaction.isOpen()) {
            for (String name : List.of("transaction_isolation", "transaction_read_only")) {
              client.settings.set(name, client.setting("default_" + name), true);
            }
          }
          modes.run();
          client.transaction.begin();
        });
  }

  private Runnable modes(Phrase words, String prefix) {
    Map<String, String> modes = new HashMap<>();
    while (!words.isAtEnd()) {
      if (words.accept("isolation", "level")) {
        String level = words.name();
        modes.put(
            "transaction_isolation",
            level.equals("serializable") ? level : level + " " + words.name());
      } else if (words.accept("read", "only")) {
        modes.put("transaction_read_only", "on");
      } else if (words.accept("read", "write")) {
        modes.put("transaction_read_only", "off");
      } else if (!words.acceptAny(",", "deferrable") && !words.accept("not", "deferrable")) {
        throw words.expected("ISOLATION LEVEL, READ ONLY or READ WRITE");
      }
    }
    return () -> modes.forEach((name, value) -> client.settings.set(prefix + name, value, false));
  }

  private Action commit(Phrase words) {
    words.acceptAny("work", "transaction");
    return doing("COMMIT", client::endTransaction);
  }

  private Action rollBack(Phrase words) {
    words.acceptAny("work", "transaction");
    if (words.accept("to")) {
      words.accept("savepoint");
      return named("ROLLBACK", words, client.transaction::rollBackTo);
    }
    return doing("ROLLBACK", () -> Transaction.requireNothingToUndo(client.endTransaction()));
  }

  private Action set(Phrase words) {
    if (words.accept("session", "characteristics", "as", "transaction")) {
      return doing("SET", modes(words, "default_"));
    } else if (words.accept("transaction")) {
      return doing("SET", modes(words, ""));
    }
    boolean isLocal = !words.accept("session") && words.accept("local");
    String name = words.accept("names") ? "client_encoding" : settingName(words);
    words.acceptAny("to", "=");
    if (words.isAtEnd()) {
      throw words.expected("a value");
    }
    String value =
        words.acceptAny("default", "local")
            ? null
            : Node.split(words.rest()).stream()
                .map(item -> item.stream().map(Node::value).collect(joining()))
                .collect(joining(", "));
    return doing(
        "SET",
        () -> {
          client.settings.set(name, value, isLocal);
          if (name.equalsIgnoreCase("timezone") && !client.settings.zone().equals(ZoneOffset.UTC)) {
            client.warn(
                "The zone changes only how times are shown. A time without an offset, and functions such as date_trunc, stay in UTC.");
          }
        });
  }

  private static String settingName(Phrase words) {
    if (words.accept("time", "zone")) {
      return "TimeZone";
    }
    return words.accept("transaction", "isolation", "level")
        ? "transaction_isolation"
        : words.name();
  }

  private Action reset(Phrase words) {
    if (words.accept("all")) {
      return doing("RESET", client.settings::resetAll);
    }
    String name = settingName(words);
    return doing("RESET", () -> client.settings.set(name, null, false));
  }

  /** Null for the engine's own, such as SHOW STREAMS. */
  private @Nullable Action show(Phrase words) {
    if (words.accept("all")) {
      return query(
          client.settings.all().keySet().stream()
              .map(SqlText::string)
              .map(name -> "(%1$s, current_setting(%1$s))".formatted(name))
              .collect(joining(", ", "SELECT * FROM (VALUES ", ") AS t (name, setting)")));
    }
    String name = settingName(words);
    return client.setting(name) == null
        ? null
        : query(
            "SELECT current_setting(%s) AS \"%s\""
                .formatted(
                    SqlText.string(name),
                    PgSetting.named(name).map(PgSetting::name).orElse(name).replace("\"", "\"\"")));
  }

  private Action query(String sql) {
    return new EngineStatement(client, Lexer.statements(sql).get(0), List.of());
  }
}
