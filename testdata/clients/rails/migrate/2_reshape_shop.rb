class ReshapeShop < ActiveRecord::Migration[6.1]
  def change
    create_table(:drafts) { |t| t.string :pages, index: true }
    rename_table :drafts, :manuscripts
    rename_column :manuscripts, :pages, :length
    reversible do |direction|
      direction.up { change_column :manuscripts, :length, :integer, using: "length::integer" }
      direction.down { change_column :manuscripts, :length, :string }
    end
    change_column_default :manuscripts, :length, from: nil, to: 1
    change_column_null :manuscripts, :length, false, 1
    change_column_comment :manuscripts, :length, from: nil, to: "In pages"
    change_table :manuscripts, bulk: true do |t|
      t.boolean :final, default: false
      t.float :score
      t.time :due_at, precision: 3
    end
    add_reference :manuscripts, :author
    add_foreign_key :manuscripts, :authors, validate: false
    up_only { validate_foreign_key :manuscripts, :authors }
    rename_index :manuscripts, "index_manuscripts_on_author_id", "by_author"
    remove_column :manuscripts, :score, :float
  end
end
