package dev.tufa.adapter.catalog;

import com.google.common.collect.Sets;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.streaming.error.ErrorCode;

/** A CREATE statement up to the end of the name. */
record Header(
    ObjectKind kind, String name, SourceLocation position, boolean orReplace, boolean ifNotExists) {
  static Header read(Catalog catalog, SqlReader reader) {
    reader.expect("CREATE");
    boolean orReplace = reader.accept("OR", "REPLACE");
    ObjectKind kind = catalog.readKind(reader);
    boolean ifNotExists = reader.accept("IF", "NOT", "EXISTS");
    SourceLocation position = reader.position();
    reader.refuseIf(
        orReplace && ifNotExists,
        () -> position.error(ErrorCode.SYNTAX, "Write OR REPLACE or IF NOT EXISTS, not both."));
    return new Header(kind, reader.objectName(), position, orReplace, ifNotExists);
  }

  /** The text of a sound statement from after the name. */
  static String bodyOf(Catalog catalog, String ddl) {
    return skip(catalog, SqlReader.ofAccepted(ddl)).remainingText();
  }

  /** Returns the reader, once it stands after the name. */
  static SqlReader skip(Catalog catalog, SqlReader reader) {
    read(catalog, reader);
    return reader;
  }

  static String statement(String keyword, String name, String body) {
    return "CREATE " + keyword + " " + SqlText.name(name) + " " + body;
  }

  Blueprint design(Creation creation) {
    Blueprint blueprint = kind.design(creation);
    creation.reader().end();
    return new Blueprint(
        blueprint.log(),
        Sets.union(blueprint.dependencies(), creation.dependencies).immutableCopy(),
        blueprint.opener(),
        blueprint.preview());
  }
}
