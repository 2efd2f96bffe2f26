package dev.tufa.adapter.engine;

import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Deployment;
import dev.tufa.adapter.catalog.Dump;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.parse.Lexemes;
import dev.tufa.adapter.parse.Scripts;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.session.Access;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.Locale;

/** APPLY and SHOW CREATE. */
final class Deploying {
  private Deploying() {}

  /**
   * {@code APPLY 'script' [AS 'name'], ... [WITH (prune = ..., dry_run = ...)]}, after the first
   * word.
   */
  static Query apply(SqlReader reader, Catalog catalog, Access access) {
    List<Deployment.Statement> script =
        reader.list(() -> readScript(reader)).stream().flatMap(List::stream).toList();
    WithClause options = reader.options();
    options.allowOnly("prune", "dry_run");
    reader.end();
    boolean prunes = options.bool("prune").orElse(false);
    boolean isDryRun = options.bool("dry_run").orElse(false);
    if (script.isEmpty()) {
      throw new TufaException(ErrorCode.SYNTAX, "The script has no statements.");
    }
    return Query.ofTexts(
        List.of("action", "kind", "name"),
        () ->
            Deployment.apply(catalog, script, access, prunes, isDryRun).stream()
                .map(
                    each ->
                        List.of(
                            each.action().name().toLowerCase(Locale.ROOT),
                            each.kind(),
                            each.name())));
  }

  private static List<Deployment.Statement> readScript(SqlReader reader) {
    String text = reader.string();
    String name = reader.accept("AS") ? reader.string() : "the script";
    return Scripts.locate(text).stream()
        .map(
            each ->
                new Deployment.Statement(
                    each.sql(),
                    message ->
                        each.relocate(message)
                            + "%nIn %s, in the statement on line %d."
                                .formatted(name, each.codeLine())))
        .toList();
  }

  /** {@code ALL} or {@code [kind] name}, after SHOW CREATE. */
  static Query show(SqlReader reader, Catalog catalog, Access access) {
    if (reader.accept("ALL")) {
      reader.end();
      return Query.ofTexts(List.of("sql"), () -> Dump.of(catalog, access).stream().map(List::of));
    }
    String text = reader.remainingText();
    reader.end();
    SqlReader rest = new SqlReader(text);
    ObjectKind kind = Lexemes.of(text).size() > 1 ? catalog.acceptKind(rest).orElse(null) : null;
    String name = rest.objectName();
    rest.end();
    SourceLocation nowhere = new SourceLocation(0, 0);
    Listing listing =
        kind == null ? catalog.scope().get(name, nowhere) : catalog.get(kind, name, nowhere);
    return Query.ofText("sql", () -> Dump.of(catalog, listing, access));
  }
}
