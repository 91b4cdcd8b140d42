resource "aws_dynamodb_table" "ArcadeTable" {
  name         = "Games"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "$${\"pk\"}"
  range_key    = "SK"

  attribute {
    name = "$${\"pk\"}"
    type = "S"
  }

  attribute {
    name = "SK"
    type = "S"
  }

  attribute {
    name = "league"
    type = "S"
  }

  attribute {
    name = "season"
    type = "N"
  }

  attribute {
    name = "points"
    type = "N"
  }

  attribute {
    name = "player"
    type = "S"
  }

  global_secondary_index {
    name            = "League"
    projection_type = "ALL"

    key_schema {
      attribute_name = "league"
      key_type       = "HASH"
    }

    key_schema {
      attribute_name = "season"
      key_type       = "HASH"
    }

    key_schema {
      attribute_name = "points"
      key_type       = "RANGE"
    }

    key_schema {
      attribute_name = "player"
      key_type       = "RANGE"
    }
  }

  local_secondary_index {
    name               = "Points"
    range_key          = "points"
    projection_type    = "INCLUDE"
    non_key_attributes = ["league", "season"]
  }
}
