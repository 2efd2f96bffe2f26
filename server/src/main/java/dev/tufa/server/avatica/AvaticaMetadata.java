package dev.tufa.server.avatica;

import dev.tufa.jdbc.metadata.Capabilities;
import dev.tufa.jdbc.metadata.MetadataQuery;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.remote.MetaDataOperation;
import org.apache.calcite.avatica.remote.Service;
import org.jspecify.annotations.Nullable;

/** Answers Avatica's metadata requests, each in one frame. */
final class AvaticaMetadata {
  /** What phoenixdb asks for as if to resume a result. Tufa lists none of either. */
  private static final Set<MetaDataOperation> KEYS_AND_INDEXES =
      EnumSet.of(MetaDataOperation.GET_PRIMARY_KEYS, MetaDataOperation.GET_INDEX_INFO);

  private final AvaticaConnections connections;

  AvaticaMetadata(AvaticaConnections connections) {
    this.connections = connections;
  }

  /** Null for a request of another kind. */
  Service.@Nullable Response answer(Service.Request request) {
    if (request instanceof Service.CatalogsRequest catalogs) {
      return query(catalogs.connectionId, "getCatalogs");
    } else if (request instanceof Service.SchemasRequest schemas) {
      return query(schemas.connectionId, "getSchemas", null, schemas.schemaPattern);
    } else if (request instanceof Service.TableTypesRequest types) {
      return query(types.connectionId, "getTableTypes");
    } else if (request instanceof Service.TypeInfoRequest types) {
      return query(types.connectionId, "getTypeInfo");
    } else if (request instanceof Service.TablesRequest tables) {
      String[] types =
          tables.typeList == null || tables.typeList.isEmpty()
              ? null
              : tables.typeList.toArray(String[]::new);
      return query(
          tables.connectionId,
          "getTables",
          null,
          tables.schemaPattern,
          tables.tableNamePattern,
          types);
    } else if (request instanceof Service.ColumnsRequest columns) {
      return query(
          columns.connectionId,
          "getColumns",
          null,
          columns.schemaPattern,
          columns.tableNamePattern,
          columns.columnNamePattern);
    } else if (request instanceof Service.SyncResultsRequest sync
        && sync.state != null
        && KEYS_AND_INDEXES.contains(sync.state.metaDataOperation)) {
      connections.get(sync.connectionId);
      return new Service.SyncResultsResponse(false, false, null);
    }
    return request instanceof Service.DatabasePropertyRequest ? properties() : null;
  }

  private Service.Response query(
      String connectionId, String method, @Nullable Object... arguments) {
    MetadataQuery query =
        new MetadataQuery(connections.get(connectionId).backend()::catalog, method, arguments);
    Batch batch = query.takeRows();
    List<Object> rows =
        IntStream.range(0, batch.size())
            .<Object>mapToObj(
                row -> AvaticaTypes.row(query.columns(), batch, row, AvaticaFormat.JSON))
            .toList();
    return new Service.ResultSetResponse(
        connectionId,
        AvaticaConnection.newStatementId(),
        true,
        AvaticaTypes.signature("", query.columns(), Schema.of()),
        new Meta.Frame(0, true, rows),
        -1,
        null);
  }

  private static Service.Response properties() {
    Map<Meta.DatabaseProperty, Object> answers = new EnumMap<>(Meta.DatabaseProperty.class);
    for (Meta.DatabaseProperty property : Meta.DatabaseProperty.values()) {
      answers.put(
          property,
          property.isJdbc
              ? Capabilities.answer(property.method.getName(), property.method.getReturnType())
              : property.defaultValue);
    }
    return new Service.DatabasePropertyResponse(answers, null);
  }
}
