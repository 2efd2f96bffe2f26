package dev.tufa.server.avatica;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.tufa.server.fixture.TestServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import org.apache.calcite.avatica.proto.Common;
import org.apache.calcite.avatica.proto.Requests;
import org.apache.calcite.avatica.proto.Responses;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The protobuf that phoenixdb and the Go driver send, and the fields that they read. */
class OtherLanguagesTest {
  private final TestServer server = new TestServer();
  private int statement;

  @BeforeEach
  void connect() throws IOException {
    post(Requests.OpenConnectionRequest.newBuilder().setConnectionId("c").build());
    statement =
        Responses.CreateStatementResponse.parseFrom(
                post(Requests.CreateStatementRequest.newBuilder().setConnectionId("c").build()))
            .getStatementId();
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private ByteString post(Message request) throws IOException {
    return post(request, 200);
  }

  private ByteString post(Message request, int status) throws IOException {
    HttpURLConnection http = (HttpURLConnection) server.address().toURL().openConnection();
    try {
      http.setDoOutput(true);
      http.setRequestProperty("User-Agent", "python-requests/2.31.0");
      http.setRequestProperty("Content-Type", "application/x-google-protobuf");
      Common.WireMessage.newBuilder()
          .setName(request.getClass().getName())
          .setWrappedMessage(request.toByteString())
          .build()
          .writeTo(http.getOutputStream());
      assertThat(http.getResponseCode()).isEqualTo(status);
      return Common.WireMessage.parseFrom(
              status == 200 ? http.getInputStream() : http.getErrorStream())
          .getWrappedMessage();
    } finally {
      http.disconnect();
    }
  }

  @Test
  void aRealIsInTheFieldForDoubles() throws IOException {
    Common.Row row =
        Responses.ExecuteResponse.parseFrom(
                post(
                    Requests.PrepareAndExecuteRequest.newBuilder()
                        .setConnectionId("c")
                        .setStatementId(statement)
                        .setSql("SELECT CAST(0.1 AS REAL), ARRAY[CAST(1.5 AS REAL)]")
                        .build()))
            .getResults(0)
            .getFirstFrame()
            .getRows(0);
    assertThat(row.getValue(0).getScalarValue().getDoubleValue()).isEqualTo(0.1);
    assertThat(row.getValue(1).getArrayValue(0).getDoubleValue()).isEqualTo(1.5);
  }

  @ParameterizedTest
  @EnumSource(names = {"GET_PRIMARY_KEYS", "GET_INDEX_INFO"})
  void keysAndIndexesAreListedAsNone(Common.MetaDataOperation operation) throws IOException {
    Common.MetaDataOperationArgument none =
        Common.MetaDataOperationArgument.newBuilder()
            .setType(Common.MetaDataOperationArgument.ArgumentType.NULL)
            .build();
    Responses.SyncResultsResponse response =
        Responses.SyncResultsResponse.parseFrom(
            post(
                Requests.SyncResultsRequest.newBuilder()
                    .setConnectionId("c")
                    .setStatementId(statement)
                    .setState(
                        Common.QueryState.newBuilder()
                            .setType(Common.StateType.METADATA)
                            .setOp(operation)
                            .setHasOp(true)
                            .setHasArgs(true)
                            .addArgs(none)
                            .addArgs(none)
                            .addArgs(none))
                    .build()));
    assertThat(response.getMoreResults()).isFalse();
    assertThat(response.getMissingStatement()).isFalse();
  }

  @Test
  void aWrongStatementIsRefusedWhenItIsPrepared() throws IOException {
    Responses.ErrorResponse error =
        Responses.ErrorResponse.parseFrom(
            post(
                Requests.PrepareRequest.newBuilder()
                    .setConnectionId("c")
                    .setSql("SELECT * FROM nowhere")
                    .build(),
                500));
    assertThat(error.getErrorMessage()).contains("nowhere");
    assertThat(error.getExceptionsList()).containsExactly(error.getErrorMessage());
  }
}
